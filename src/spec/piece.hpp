#pragma once

#include "operations/tracer.hpp"
#include "spec/checked_spec.hpp"
#include "spec/spec_state.hpp"

namespace gpuconv {

/// The steps of checking that turn a spec into that of one *piece*: the part of the problem that is on the
/// device at a time, when its arrays are in host memory. See `Settings::piece`.
///
/// A piece has dense arrays, and a variable length along each axis that is cut. Along a convolved one, its
/// input has all the terms that its outputs take, boundary included, as in overlap-save.

/// The terms of the input, without the zeros of any upsampling, that the first `outputs` outputs along a
/// convolved axis take.
Interval termsTaken(const fusion::Problem& problem, const fusion::Axis& axis, std::int64_t outputs);

/// After how many outputs an upsampled axis has its samples at the same lags again. A piece must start there.
std::int64_t outputsPerCycle(const fusion::Axis& axis);

/// Cuts the axes of the problem, and makes its input and its filter those of a piece. A convolution's
/// operands must already be exchanged, if they will be. It does nothing unless the settings are those of a
/// piece.
void cutIntoPiece(CheckedSpec& spec, const Settings& settings);

/// Gives a piece's array the shape of its lines in the problem, and dense strides.
void packArray(fusion::Problem& problem, fusion::Array array, VariableLayout& layout);

/// Tells a tracer how its elements, which are those of `array`, lie in the whole problem.
void enterPiece(Tracer& tracer, const CheckedSpec& spec, const Settings& settings, fusion::Array array);

/// How far the element of a piece's input lies from the output with the same index in the whole, along each
/// axis of the broadcast shape. It is empty if no axis is cut.
std::vector<Expr> inputShiftsOf(const CheckedSpec& spec);

} // namespace gpuconv
