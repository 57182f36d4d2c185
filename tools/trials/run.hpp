#pragma once

#include "trials/exact_array.hpp"
#include "trials/trial.hpp"

#include <gpuconv/device.hpp>
#include <gpuconv/error.hpp>

#include <stdexcept>

namespace gpuconv::trials {

struct Outcome {
    /// What went wrong, if anything: an exception, an error past the bound, a changed input, a write outside
    /// the output's elements, other bits from a second run, or a launch too many.
    std::optional<std::string> fault;

    bool isUnsupported = false; ///< The fault is only that the device lacks a feature.
    bool lacksMemory = false;   ///< The fault is only that it is too small.

    std::string spec;     ///< The trial, in words.
    std::string plans;    ///< The description of each plan that ran.
    bool allZero = false; ///< Whether the right result is, so that the trial shows little.
    double slack = 1;     ///< How many times the promised error the operations' rounding allows.
};

inline bool isUnsupported(const std::exception& thrown) {
    const auto* const error = dynamic_cast<const Error*>(&thrown);
    return error != nullptr && error->code() == ErrorCode::Unsupported;
}

/// Throws the fault.
inline void require(bool holds, const std::string& fault) {
    if (!holds) {
        throw std::runtime_error(fault);
    }
}

/// The promised RMS error, relative to the RMS of the result.
inline long double boundOf(Type type) {
    return isDouble(type) ? 2e-15 : 1e-6;
}

Outcome outcomeOf(const Trial& trial, const Device& device, unsigned seed, Transform transform);

} // namespace gpuconv::trials
