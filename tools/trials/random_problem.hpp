#pragma once

#include "trials/dice.hpp"
#include "trials/random_trial.hpp"

namespace gpuconv::trials {

/// What the rest of a trial needs of its problem, and chance would seldom give.
struct Needs {
    bool sameShape = false; ///< Of the output and the input.
    bool steps = false;
    bool fixedGrid = false;
};

/// A trial with shapes, geometry, a matrix and promises, and all else left to its default.
Trial randomProblem(Dice& dice, const Population& population, const Needs& needs);

} // namespace gpuconv::trials
