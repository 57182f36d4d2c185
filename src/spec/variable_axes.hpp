#pragma once

#include "spec/broadcast.hpp"
#include "spec/checked_spec.hpp"

namespace gpuconv {

/// The steps of checking a spec that concern its variable axes. They throw `InvalidArgument`.

/// Lists the spec's variable axes, and gives each its numbers. The problem's operands must be placed. A batch
/// axis gets its variable extent here, and the lines of any other are left to the caller.
void findVariableAxes(CheckedSpec& spec, const Settings& settings, const Broadcast& broadcast);

/// The variable axis with this label, or null.
VariableAxis* variableAxisOf(CheckedSpec& spec, int label);

/// The extents of one of the problem's arrays, with the rank of the broadcast shape.
std::vector<fusion::Extent> extentsOf(const fusion::Problem& problem, fusion::Array array);

/// Makes the layout of one of the problem's arrays follow the call's lengths, and sets the array's
/// addressing. `given` are the caller's settings for it.
void varyArray(CheckedSpec& spec, fusion::Array array, VariableLayout& layout, const Settings::Array& given);

/// Checks that an input and an output in place have equal layouts at every length.
void checkVariableInPlace(const CheckedSpec& spec);

/// What `varyArray` does, for the taps of a convolution, before any exchange of its operands.
void varyTaps(CheckedSpec& spec, VariableLayout& layout, VariableLayout::Outer strides);

} // namespace gpuconv
