#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>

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

/// The time of one run: the median of 11 samples of 4 runs, after a sample that wakes the device.
inline double medianMilliseconds(const Stopwatch& stopwatch, const Work& run) {
    constexpr int runsPerSample = 4;
    const Work sample = [&] {
        for (int i = 0; i < runsPerSample; ++i) {
            run();
        }
    };
    stopwatch(sample);

    std::array<double, 11> times{};
    std::ranges::generate(times, [&] { return stopwatch(sample) / runsPerSample; });
    std::ranges::sort(times);
    return times[times.size() / 2];
}

} // namespace gpuconv::bench
