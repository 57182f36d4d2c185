#pragma once

#include "csv.hpp"

namespace gpuconv::bench {

/// Checks and times row 32, the blocks of a partitioned filter, and, unless they are shrunk, the other
/// tools of `gpuconv::signal`. It is false if a result was wrong.
bool reportSignalTools(const Device& device, std::int64_t shrink, CsvFile& csv);

} // namespace gpuconv::bench
