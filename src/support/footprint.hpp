#pragma once

#include <algorithm>
#include <cstdint>

namespace gpuconv {

/// The buffers that are on a device together.
struct Footprint {
    std::int64_t total = 0;   ///< The bytes of all of them.
    std::int64_t largest = 0; ///< The bytes of the largest one.

    void add(std::int64_t bytes) {
        total += bytes;
        largest = std::max(largest, bytes);
    }

    bool fitsIn(std::int64_t memoryBytes, std::int64_t bytesPerBuffer) const {
        return total <= memoryBytes && largest <= bytesPerBuffer;
    }
};

} // namespace gpuconv
