#pragma once

#include "checked_spec.hpp"

#include <gpuconv/device.hpp>
#include <gpuconv/view.hpp>

/// What a call checks before it launches anything. Both throw `InvalidArgument`.
namespace gpuconv {

/// The view has the array's type, is long enough, and is on the host or on `device`.
void checkView(const ConstView& view, const ArrayLayout& layout, const Device& device);

/// Input and output share no element, or are the same array in an in-place plan.
void checkSharing(const ConstView& input, const ConstView& output, const CheckedSpec& spec);

} // namespace gpuconv
