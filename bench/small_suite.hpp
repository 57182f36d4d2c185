#pragma once

#include "csv.hpp"
#include "small_rows.hpp"

#include <span>

namespace gpuconv::bench {

/// Checks and times rows with small kernels. `rig` gives the floor, and may be null. It is false if a result
/// was wrong.
bool reportSmallKernels(std::span<const SmallRow> rows, const Device& device, Rig* rig, CsvFile& csv);

} // namespace gpuconv::bench
