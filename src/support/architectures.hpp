#pragma once

#include "support/target.hpp"

#include <string_view>

/// What the drivers of AMD's, Intel's and Apple's GPUs do not tell, or tell too little of. The size of the
/// last cache follows from `units`. AMD's and Intel's demands for registers are such that their compilers
/// spill in none of the benchmark's plans, which "./dev portability amd intel" checks.
namespace gpuconv::architectures {

/// `name` holds LLVM's name of the GPU, as "gfx90a:xnack-" does. Any other gives the oldest architecture. On
/// RDNA a unit is a pair of compute units, as ROCm counts them.
SpeedHints amd(std::string_view name, int units);

/// `leastLanes` is the narrowest subgroup: 16 on Xe-HPC and from Xe2 on, else 8. A unit is an Xe-core.
SpeedHints intel(int leastLanes, int units);

SpeedHints apple(int units);

} // namespace gpuconv::architectures
