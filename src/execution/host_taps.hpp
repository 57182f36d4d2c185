#pragma once

#include "execution/call_shape.hpp"
#include "runtime/host_region.hpp"

namespace gpuconv {

/// A filter's taps in host memory, from which each piece takes those that it needs.
struct HostTaps {
    /// Refers to the parts that are on the host, and fetches the others.
    HostTaps(std::span<const ConstView> views, ArrayLayout ofTaps, backend::Queue& queue);

    /// Replaces the parts by dense copies of their elements, so that the caller's may go.
    void keep();

    std::vector<ConstView> parts;
    ArrayLayout layout;

private:
    std::vector<std::vector<std::byte>> copies_;
};

/// All of an array in host memory, in the order of a dense array with the strides `like`.
runtime::HostRegion regionOf(const ConstView& view, const ArrayLayout& layout, const Strides& like);

} // namespace gpuconv
