#pragma once

#include "operations/tracer.hpp"
#include "spec/broadcast.hpp"
#include "spec/checked_spec.hpp"

/// The steps that the specs of convolutions and of transforms share. They throw `InvalidArgument` or
/// `LimitExceeded`.
namespace gpuconv {

/// Also gives the problem the array's type, counts and strides. `type` is the default.
ArrayLayout placeArray(fusion::Problem& problem, fusion::Array array, const std::string& name,
                       const Settings::Array& given, Type type, const Broadcast& broadcast);

/// With the rank of the broadcast shape.
Shape shapeOf(const fusion::Problem& problem, fusion::Array array);

/// Sets the problem's precision and scale.
void setArithmetic(fusion::Problem& problem, const Settings& settings);

/// Gives the input the function that a recording holds.
void finishInput(CheckedSpec& spec, const Tracer& tracer, const Settings& settings);

/// Runs `onStore` after what a recording holds, for an output that is placed, and gives the output that
/// function.
void finishOutput(CheckedSpec& spec, Tracer& tracer, const Settings& settings);

/// Counts the views, and lets calls shorten the first axis if they can.
void finishCall(CheckedSpec& spec, const Settings& settings);

void checkSize(const fusion::Problem& problem);

} // namespace gpuconv
