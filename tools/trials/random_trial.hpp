#pragma once

#include "trials/trial.hpp"

namespace gpuconv::trials {

/// What a trial is drawn from.
struct Population {
    std::int64_t mostElements = 150; ///< Of each operand, roughly.
    int mostAxes = 8;
    bool lowersLimits = true; ///< Most trials then take several passes, however small they are.
    bool float64 = true;
};

/// A valid trial, over all options at once.
Trial randomTrial(unsigned seed, const Population& population);

} // namespace gpuconv::trials
