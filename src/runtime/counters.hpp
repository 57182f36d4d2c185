#pragma once

#include <atomic>
#include <cstdint>

namespace gpuconv::runtime {

/// The running totals behind `statistics()`.
struct Counters {
    std::atomic<std::int64_t> plans = 0;
    std::atomic<std::int64_t> kernels = 0;
    std::atomic<std::int64_t> bytesToDevice = 0;
    std::atomic<std::int64_t> bytesToHost = 0;
};

inline Counters& counters() {
    static Counters totals;
    return totals;
}

} // namespace gpuconv::runtime
