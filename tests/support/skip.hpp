#pragma once

#include <atomic>
#include <iostream>
#include <string_view>

/// CTest learns of a skip from the exit status alone, so that a skip cannot hide a failure.
namespace gpuconv::test {

inline constexpr int skippedStatus = 77;

inline std::atomic<bool> hasSkipped = false;
inline std::atomic<bool> hasFailed = false;

/// Unless a test fails, the program then ends as skipped.
inline void reportSkip(std::string_view why) {
    std::cout << "Skipped, not available: " << why << '\n' << std::flush;
    hasSkipped = true;
}

inline int exitStatus() {
    if (hasFailed) {
        return 1;
    }
    return hasSkipped ? skippedStatus : 0;
}

} // namespace gpuconv::test
