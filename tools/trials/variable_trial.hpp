#pragma once

#include "trials/random_problem.hpp"
#include "trials/trial.hpp"

namespace gpuconv::trials {

/// A random trial with at least one variable axis.
Trial randomVariableTrial(unsigned seed, const Population& population);

/// A random trial of the functions that take no plan.
Trial randomOneCallTrial(unsigned seed, const Population& population);

/// The trial with the shapes and the strides that its spec has: those at the bounds of its variable axes.
Trial atBounds(const Trial& trial);

} // namespace gpuconv::trials
