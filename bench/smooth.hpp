#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace gpuconv::bench {

inline std::int64_t nextPowerOfTwo(std::int64_t least) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

/// The first length from `least` on that has no prime factor above 7.
inline std::int64_t nextSmooth(std::int64_t least) {
    std::int64_t best = nextPowerOfTwo(least);
    for (std::int64_t sevens = 1; sevens < best; sevens *= 7) {
        for (std::int64_t fives = sevens; fives < best; fives *= 5) {
            for (std::int64_t odd = fives; odd < best; odd *= 3) {
                best = std::min(best, odd * nextPowerOfTwo((least + odd - 1) / odd));
            }
        }
    }
    return best;
}

/// Whether the length has a prime factor above 13.
inline bool isAwkward(std::int64_t length) {
    for (const int prime : {2, 3, 5, 7, 11, 13}) {
        while (length % prime == 0) {
            length /= prime;
        }
    }
    return length > 1;
}

} // namespace gpuconv::bench
