#pragma once

#include "support/target.hpp"

#include <string_view>

/// Speed hints for AMD's, Intel's and Apple's GPUs, whose drivers report these figures in part or not at all.
/// Each function takes the number of `units` (multiprocessors), and derives the size of the last-level cache
/// from it. For AMD and Intel, `registerDemand` is set so that their compilers spill in none of the
/// benchmark's plans, which "./dev portability amd intel" checks.
namespace gpuconv::architectures {

/// Hints for an AMD GPU. `name` contains LLVM's name of the GPU, as "gfx90a:xnack-" does; an unknown name
/// gives the oldest architecture. On RDNA a unit is a pair of compute units, as ROCm counts them.
SpeedHints amd(std::string_view name, int units);

/// Hints for an Intel GPU. `leastLanes` is its narrowest subgroup: 16 on Xe-HPC and from Xe2 on, and
/// otherwise 8. A unit is an Xe-core.
SpeedHints intel(int leastLanes, int units);

/// Hints for an Apple GPU. A unit is a GPU core.
SpeedHints apple(int units);

} // namespace gpuconv::architectures
