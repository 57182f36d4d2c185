#pragma once

#include "trials/exact_array.hpp"
#include "trials/trial.hpp"

#include <gpuconv/device.hpp>

namespace gpuconv::trials {

struct Outcome {
    /// What went wrong, if anything: an exception, an error past the bound, a changed input, a write outside
    /// the output's elements, other bits from a second run, or a launch too many.
    std::optional<std::string> fault;

    std::string plans;    ///< The description of each plan that ran.
    bool allZero = false; ///< Whether the right result is, so that the trial shows little.
};

Outcome outcomeOf(const Trial& trial, const Device& device, unsigned seed, Transform transform);

} // namespace gpuconv::trials
