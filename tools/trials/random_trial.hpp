#pragma once

#include "trials/dice.hpp"
#include "trials/trial.hpp"

namespace gpuconv::trials {

/// What a trial is drawn from.
struct Population {
    std::int64_t mostElements = 150; ///< Of each operand, roughly.
    int mostAxes = 8;
    bool lowersLimits = true; ///< Most trials then take several passes, however small they are.
    bool float64 = true;
    bool int64 = true;
    bool isDistributable = false; ///< It has no steps, no separable kernel, and only finite values.
};

/// Dense, or the axes in any order, with gaps, some reversed; for an operand, some repeating.
Strides randomStrides(Dice& dice, const Shape& shape, bool mayOverlap);

/// For `Device::withLimits`.
std::string randomLimits(Dice& dice, const Population& population);

/// A valid trial, over all options at once.
Trial randomTrial(unsigned seed, const Population& population);

} // namespace gpuconv::trials
