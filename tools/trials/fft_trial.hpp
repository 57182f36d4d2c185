#pragma once

#include "trials/checked_call.hpp"
#include "trials/random_trial.hpp"
#include "trials/run.hpp"

namespace gpuconv::trials {

/// One transform of random data, to be compared with the oracle. What is empty is left to its default.
struct FftTrial {
    Type type = Type::ComplexFloat32;
    Shape samples;
    bool inverse = false;
    std::string limits;
    std::vector<int> axes;
    Shape lengths; ///< For each axis, or 0.
    std::optional<double> scale;

    std::optional<Type> inputType;
    std::optional<Type> outputType;
    Strides inputStrides;
    Strides outputStrides;
    bool planarInput = false;
    bool planarOutput = false;

    /// The stages that get random operations.
    bool loads = false;
    bool filters = false;
    bool stores = false;

    CallOptions call;
    Way way = Way::Planned;
    std::optional<int> mostLaunches;
};

/// A valid trial, over all options at once.
FftTrial randomFftTrial(unsigned seed, const Population& population);

Outcome outcomeOf(const FftTrial& trial, const Device& device, unsigned seed, Transform transform);

} // namespace gpuconv::trials
