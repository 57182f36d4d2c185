#include "view_checks.hpp"

#include "access.hpp"
#include "support/fail.hpp"

#include <fmt/ranges.h>

namespace gpuconv {
namespace {

using detail::Access;

/// Views can overlap only within one space.
struct Place {
    const void* space;
    std::uint64_t address;
};

Place placeOf(const ConstView& view) {
    const detail::DeviceMemory* memory = Access::memory(view);
    if (memory == nullptr) {
        return {nullptr, reinterpret_cast<std::uintptr_t>(Access::host(view))};
    }
    const std::uint64_t start = memory->allocation->address();
    const void* wholeDevice = Access::state(memory->device).open.get();
    return {start != 0 ? wholeDevice : memory, start + Access::binding(view).byteOffset};
}

} // namespace

void checkView(const ConstView& view, const ArrayLayout& layout, const Device& device) {
    if (view.type() != layout.type) {
        fail(ErrorCode::InvalidArgument, "the {} is {}, but the spec says {}", layout.name,
             nameOf(view.type()), nameOf(layout.type));
    }
    if (view.size() < layout.span()) {
        fail(ErrorCode::InvalidArgument, "the {} has {} elements, but shape {} with strides {} needs {}",
             layout.name, view.size(), layout.shape, layout.strides, layout.span());
    }
    const detail::DeviceMemory* memory = Access::memory(view);
    if (memory != nullptr && Access::state(memory->device).open != Access::state(device).open) {
        fail(ErrorCode::InvalidArgument, "the {} is on {}, but the plan is on {}", layout.name,
             memory->device.info().id, device.info().id);
    }
}

void checkSharing(const ConstView& input, const ConstView& output, const CheckedSpec& spec) {
    const Place from = placeOf(input);
    const Place to = placeOf(output);
    const auto distance = static_cast<std::int64_t>(to.address - from.address);
    if (from.space != to.space || (spec.problem.inPlace && distance == 0) ||
        !overlap(spec.input, spec.output, distance)) {
        return;
    }
    fail(ErrorCode::InvalidArgument,
         "the input and the output share elements (the output starts {} bytes after the input); use separate "
         "memory, "
         "or the very same view with inPlace() on the spec",
         distance);
}

} // namespace gpuconv
