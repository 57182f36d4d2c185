#include "execution/host_taps.hpp"

#include <ranges>

namespace gpuconv {

HostTaps::HostTaps(std::span<const ConstView> views, ArrayLayout ofTaps, backend::Queue& queue)
    : parts(views.begin(), views.end()), layout(std::move(ofTaps)), copies_(views.size()) {
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (layout.isRead(part) && !parts[part].isOnHost()) {
            copies_[part].resize(layout.spanBytes());
            queue.download(bindingOf(parts[part]), copies_[part]);
            parts[part] = {copies_[part].data(), layout.type, layout.span()};
        }
    }
}

void HostTaps::keep() {
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (layout.isRead(part)) {
            std::vector<std::byte> dense(layout.elements() * sizeOf(layout.type));
            regionOf(parts[part], layout, layout.strides).gather(0, dense);
            copies_[part] = std::move(dense);
            parts[part] = {copies_[part].data(), layout.type, layout.elements()};
        }
    }
    layout.strides = packedStrides(layout.shape, layout.strides);
}

runtime::HostRegion regionOf(const ConstView& view, const ArrayLayout& layout, const Strides& like) {
    runtime::HostRegion region{writableHostBytesOf(view) +
                                   (layout.offset + layout.origin()) * sizeOf(layout.type),
                               sizeOf(layout.type)};
    const std::vector<std::size_t> order = memoryOrderOf(like);
    for (const std::size_t own : std::views::reverse(order)) {
        region.axes.push_back(
            runtime::HostRegion::Axis::of(layout.shape[own], layout.strides[own], 0, layout.shape[own]));
    }
    return region;
}

} // namespace gpuconv
