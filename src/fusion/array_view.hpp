#pragma once

#include "support/element_type.hpp"

#include <cstdint>
#include <cstdlib>
#include <vector>

namespace gpuconv::fusion {

/// Device memory is cached in lines, and moves in sectors.
inline constexpr std::int64_t lineBytes = 128;
inline constexpr std::int64_t sectorBytes = 32;

/// The memory that a launch can be given.
enum class Slot { Input, Kernel, Output, Workspace, Spectrum, Twiddles };
inline constexpr int slotCount = 6;

/// Lays one axis of an array on a transform's grid. Padding, cropping and periodic extension are all this
/// map.
///
/// The first `ahead` positions have lags 0, 1, ..., and the last `behind` ones have lags ..., -2, -1. The
/// positions between are zero when read, and dropped when written. A lag stands for element `lag + shift`;
/// with a `period`, for the sum of all elements congruent to that.
struct AxisMap {
    std::int64_t length = 1; ///< Positions on the grid.
    std::int64_t ahead = 1;
    std::int64_t behind = 0;
    std::int64_t shift = 0;
    std::int64_t period = 0;
    bool negateBehind = false; ///< On a negacyclic grid, what wraps around changes sign.

    std::int64_t count = 1; ///< Elements of the array.
    std::int64_t stride = 0;

    /// Every position is its own element.
    static AxisMap whole(std::int64_t length, std::int64_t stride) {
        return {.length = length, .ahead = length, .count = length, .stride = stride};
    }

    /// The positions from here on are all zero, or all dropped.
    std::int64_t live() const { return behind > 0 ? length : ahead; }

    bool isAffine() const { return behind == 0 && period == 0; }
};

/// An array as a pass sees it, with one map for each axis of the problem.
struct ArrayView {
    Slot slot = Slot::Input;
    Type type = Type::Float32;
    std::int64_t origin = 0; ///< Where the element with all indices 0 is.
    std::vector<AxisMap> axes;
    bool aliased = false; ///< It may be the same memory as another slot.

    std::int64_t spanBytes() const {
        std::int64_t last = 0;
        for (const AxisMap& axis : axes) {
            last += (axis.count - 1) * std::abs(axis.stride);
        }
        return (last + 1) * sizeOf(type);
    }
};

} // namespace gpuconv::fusion
