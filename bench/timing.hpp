#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <vector>

namespace gpuconv::bench {

using Work = std::function<void()>;

/// Gives the milliseconds that a device takes for whatever the work enqueues.
using Stopwatch = std::function<double(const Work&)>;

inline double millisecondsSince(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

inline double hostMilliseconds(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return millisecondsSince(start);
}

inline double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// NVIDIA's Vulkan driver lowers the clocks of an idle GPU, and takes a while to raise them again.
inline void raiseClocks(const Stopwatch& stopwatch, const Work& run) {
    for (const auto start = std::chrono::steady_clock::now(); millisecondsSince(start) < 200;) {
        stopwatch([&] {
            run();
            run();
        });
    }
}

/// The time of one run: the median of 11 samples of 4 runs, after a sample that wakes the device. Where those
/// would take more than `budget` milliseconds there are fewer runs, and then fewer samples, down to 3 of 1.
inline double medianMilliseconds(const Stopwatch& stopwatch, const Work& run,
                                 double budget = std::numeric_limits<double>::infinity()) {
    constexpr double mostSamples = 11;
    const double affordable = budget / stopwatch(run);
    const auto runs = static_cast<int>(std::clamp(affordable / mostSamples, 1.0, 4.0));
    const Work sample = [&] {
        for (int i = 0; i < runs; ++i) {
            run();
        }
    };
    if (runs > 1) {
        stopwatch(sample);
    }

    std::vector<double> times(static_cast<std::size_t>(std::clamp(affordable, 3.0, mostSamples)) | 1U);
    std::ranges::generate(times, [&] { return stopwatch(sample) / runs; });
    return median(std::move(times));
}

} // namespace gpuconv::bench
