#pragma once

#include "files/values.hpp"

#include <gpuconv/types.hpp>

#include <functional>

/// Rectangular parts of arrays.
namespace gpuconv::cli {

/// Along each axis, `extents` elements from `first` on.
struct Box {
    Shape first;
    Shape extents;
};

/// Steps a row-major index like an odometer. After the last it gives false, and the index is zero again.
bool advance(Shape& index, const Shape& extents);

/// Calls `visit(first, count)` for each run of a box, in order. A run is a stretch of its elements that
/// follow each other in a dense row-major array of `shape`.
void forEachRun(const Shape& shape, const Box& box,
                const std::function<void(std::int64_t, std::int64_t)>& visit);

/// Where the elements of a box lie among some values, counted in elements.
struct Placement {
    std::int64_t offset = 0;
    Strides strides;
};

/// That of a box that starts at `first` in a dense row-major array of `shape`.
Placement placeIn(const Shape& shape, const Shape& first);

/// Copies a box between values of the same precision. An element has `parts` numbers.
void copyBox(const Values& source, const Placement& from, Values& target, const Placement& to, Shape extents,
             int parts);

/// A box of a dense row-major array of `shape`, as an array of its own.
Values cutOut(const Values& values, const Shape& shape, const Box& box, int parts);

} // namespace gpuconv::cli
