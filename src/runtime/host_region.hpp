#pragma once

#include "fusion/problem/stretch.hpp"
#include "support/array_layout.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace gpuconv::runtime {

/// Some elements of an array in host memory, in the order that they have in a dense array on the device.
struct HostRegion {
    struct Axis {
        std::int64_t count = 1;  ///< Its extent in the dense array.
        std::int64_t stride = 0; ///< In the host array, in elements.

        /// Which of the host's elements give which of the dense array's terms. All other terms are zero.
        std::vector<fusion::Stretch> stretches;

        /// The axis whose first `taken` terms are the host's elements from `first` on.
        static Axis of(std::int64_t count, std::int64_t stride, std::int64_t first, std::int64_t taken) {
            return {count, stride, {{{0, taken - 1}, first}}};
        }

        bool operator==(const Axis&) const = default;
    };

    std::byte* origin = nullptr; ///< The host's element with all indices 0.
    std::int64_t elementBytes = 1;
    std::vector<Axis> axes; ///< From the outermost in.

    /// So many bytes that lie side by side.
    static HostRegion ofBytes(const std::byte* start, std::int64_t bytes);

    /// The size of the dense array.
    std::int64_t bytes() const;

    /// These copy the part of the dense array that starts `firstByte` into it, from and to the host array.
    void gather(std::int64_t firstByte, std::span<std::byte> dense) const;
    void scatter(std::int64_t firstByte, std::span<const std::byte> dense) const;

    bool operator==(const HostRegion&) const = default;
};

} // namespace gpuconv::runtime
