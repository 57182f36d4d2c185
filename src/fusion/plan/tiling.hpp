#pragma once

#include "fusion/plan/pass.hpp"

namespace gpuconv::fusion {

/// How much of a digit one launch takes, if the batch goes in slices of `sliceItems`; 0 for no slices.
inline std::int64_t extentInLaunch(const Digit& digit, std::int64_t sliceItems) {
    return sliceItems > 0 ? digit.extent.at(sliceItems) : digit.extent.bound;
}

/// Shares a pass out among work-groups, and sets the order in which they and their threads take it. A tile
/// grows first along the digits that are nearest to contiguous.
PassMapping tiled(const PassWork& work, const Tiling& tiling, std::int64_t sliceItems = 0);

} // namespace gpuconv::fusion
