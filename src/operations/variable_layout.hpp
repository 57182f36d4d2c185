#pragma once

#include "fusion/problem/extent.hpp"
#include "support/array_layout.hpp"

#include <optional>
#include <vector>

namespace gpuconv {

/// Hands out the numbers that hold the lengths and strides of a call.
class ShapeNumbers {
public:
    /// Throws `LimitExceeded` if none is left.
    int add();

    bool operator==(const ShapeNumbers&) const = default;

private:
    int next_ = fusion::firstShapeNumber;
};

/// The layout of an array at the bounds of its axes, and how it changes from call to call.
///
/// Take the shape {4, 1000}, whose last axis is variable. The stride of that axis is fixed. The stride of
/// axis 0, which lies outside it in memory, is a number of the call: 700 for a dense array of that length.
struct VariableLayout : ArrayLayout {
    struct Axis {
        fusion::Extent extent;
        int strideNumber = 0; ///< The number that gives the stride's magnitude; 0 if the stride is fixed.

        /// If not 0, the call's elements are not the first of the planned ones. This number says how many of
        /// those come before them.
        int skipNumber = 0;

        bool operator==(const Axis&) const = default;
    };

    /// What a call's outer strides are.
    enum class Outer {
        Dense,   ///< They leave no gaps, unless the call gives others.
        Planned, ///< They are the planned ones, unless the call gives others.
        Fixed,   ///< They are always the planned ones.
    };

    std::vector<Axis> axes; ///< One for each of the array's own; none if no axis is variable.
    int originNumber = 0;   ///< The number that gives `origin`, if that changes from call to call.
    Outer outer = Outer::Fixed;

    /// The items of a ragged batch lie end to end, each of them dense.
    bool isPacked = false;

    /// For each of its own axes, the axis of the problem that it is. Further arrays have none.
    std::vector<int> problemAxes;

    /// Makes the layout follow a call's lengths. `extents` has one for each of its axes.
    void vary(std::span<const fusion::Extent> extents, Outer strides, ShapeNumbers& numbers);

    /// Whether an element's offset depends on the call.
    bool needsAddressing() const;

    /// The layout in one call, whose lengths are in `numbers`. It writes the strides and the origin there
    /// too. Throws `InvalidArgument` if the call gives strides that the plan cannot take.
    ArrayLayout inCall(fusion::CallNumbers& numbers, const std::optional<Strides>& given = {}) const;

    bool operator==(const VariableLayout&) const = default;
};

/// The axes of a layout from the innermost in memory out. Those along which it broadcasts come last.
std::vector<std::size_t> memoryOrderOf(const Strides& strides);

/// The strides of an array of this shape that has no gaps, and whose axes lie in the order of `like`.
Strides packedStrides(const Shape& shape, const Strides& like);

} // namespace gpuconv
