#pragma once

#include "rows.hpp"

namespace gpuconv::bench {

enum class Suite {
    Convolution, ///< Each row, beside cuFFT's pipelines.
    Operations,  ///< Each circular row: plain, and then with each kind of `Operations`.
    Fft,         ///< The forward and the inverse transform of each circular row's input, beside cuFFT's.
};

/// Whether the suite takes this row of the table when none is named.
bool isDefault(Suite suite, const Row& row);

/// What the suite measures for a row of the table, in order. It may be nothing.
std::vector<Row> variants(Suite suite, const Row& row);

} // namespace gpuconv::bench
