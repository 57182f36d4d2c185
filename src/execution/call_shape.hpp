#pragma once

#include "runtime/handles.hpp"
#include "spec/checked_spec.hpp"

#include <gpuconv/apply_options.hpp>

namespace gpuconv {

/// The lengths that one call gives a variable axis. Only the one-call functions give more than the first.
struct AxisLengths {
    int label = 0;
    std::int64_t samples = 1;
    std::int64_t free = 0; ///< See `VariableAxis`.
    std::int64_t taps = 0;
    std::int64_t skippedTaps = 0;
};

/// What one call says of the lengths and the strides of its plan's arrays, and of its scale.
struct CallShape {
    /// Takes them from the call's options, and checks them. Throws `InvalidArgument`.
    CallShape(const CheckedSpec& spec, const Device& device, const ApplyOptions& options);

    /// `lengths` has an entry for each variable axis, which must be within its bounds.
    CallShape(const CheckedSpec& spec, std::span<const AxisLengths> lengths, double scale);

    fusion::CallNumbers numbers{};
    std::optional<Strides> applied;
    std::optional<Strides> prepared;
    std::optional<Strides> output;
    backend::Binding itemTable;

    /// How many items of the batch the call takes. If that is 0, it does nothing.
    std::int64_t items() const { return numbers[fusion::itemsNumber]; }

private:
    void setLengths(const CheckedSpec& spec, std::span<const AxisLengths> lengths, double scale);
    void takeOffsets(const CheckedSpec& spec, const Device& device, const Offsets& offsets);
};

/// The shape of the spec's `applied` or `output` in a call. See `Convolution::outputShape`.
Shape shapeIn(const CallShape& call, const CheckedSpec& spec, const VariableLayout& layout);

} // namespace gpuconv
