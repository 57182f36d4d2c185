#pragma once

#include "fft/butterfly.hpp"

#include <cstdint>
#include <vector>

namespace gpuconv::fusion {

/// One factor of an axis's transform length.
struct Factor {
    int axis = 0;
    fft::Butterfly butterfly;
};

/// What is free to choose about one forward pass and its inverse.
struct PassChoice {
    std::vector<Factor> factors;
    std::int64_t lines = 1; ///< Independent transforms that a work-group takes side by side, at most.
    int threads = 1;
    int residentGroups = 1;
};

/// All the choices behind a plan. The passes' factors, one after the other, run through the convolved axes
/// from the outermost in, and through each axis from its most significant digit down.
struct Schedule {
    std::vector<std::int64_t> lengths; ///< Of each axis's transform; 1 for a batch.
    std::vector<PassChoice> passes;
};

} // namespace gpuconv::fusion
