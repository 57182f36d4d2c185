#pragma once

#include "checked_spec.hpp"

#include <gpuconv/apply_options.hpp>
#include <gpuconv/device.hpp>
#include <gpuconv/view.hpp>

/// What a call checks before it launches anything. All of these throw `InvalidArgument`.
namespace gpuconv {

/// The view has the array's type, is long enough, and is on the host or on `device`.
void checkView(const ConstView& view, const ArrayLayout& layout, const Device& device);

void checkStream(const Stream& stream, const Device& device);

/// The arguments of an `apply`, found to suit its plan and to share no memory that they may not.
struct CheckedCall {
    CheckedCall(const CheckedSpec& spec, const Device& device, std::int64_t workspaceBytes, ConstView input,
                View output, const ApplyOptions& options);

    ConstView input;
    View output;
    std::optional<View> workspace;
    std::int64_t items;

    /// The parts of the arrays that hold those items.
    ArrayLayout inputLayout;
    ArrayLayout outputLayout;

    bool isInPlace = false; ///< The two views are the same.
};

} // namespace gpuconv
