#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace gpuconv::bench {

inline unsigned coreCount() {
    return std::max(1U, std::thread::hardware_concurrency());
}

/// Runs `job(0)` to `job(count - 1)` on so many threads, and passes on an exception.
inline void parallelFor(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& job) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers(threads);
    for (auto& worker : workers) {
        worker = std::async(std::launch::async, [&] {
            for (std::size_t index = next++; index < count; index = next++) {
                job(index);
            }
        });
    }
    for (auto& worker : workers) {
        worker.get();
    }
}

} // namespace gpuconv::bench
