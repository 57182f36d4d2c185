#pragma once

#include "csv.hpp"

namespace gpuconv::bench {

/// Prints the host's time for each row: to plan it with nothing cached, to plan it from the disk cache, and
/// to enqueue one `apply`. On CUDA that stands beside as many bare launches of an empty kernel.
///
/// It opens the device afresh for each plan, so no other handle to it may exist. It sets `GPUCONV_CACHE` and
/// `CUDA_CACHE_DISABLE` for the process.
void reportOverheads(std::span<const Row> rows, const std::function<Device()>& openDevice, CsvFile& csv);

} // namespace gpuconv::bench
