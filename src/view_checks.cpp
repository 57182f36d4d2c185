#include "view_checks.hpp"

#include "access.hpp"
#include "support/fail.hpp"

#include <fmt/ranges.h>

namespace gpuconv {
namespace {

using detail::Access;

/// Views can overlap only within one space.
struct Place {
    std::uint64_t space;
    std::uint64_t address;

    bool operator==(const Place&) const = default;
};

Place placeOf(const ConstView& view, const ArrayLayout& layout) {
    const std::int64_t skipped = layout.offset * sizeOf(layout.type);
    const detail::DeviceMemory* memory = Access::memory(view);
    if (memory == nullptr) {
        return {0, reinterpret_cast<std::uintptr_t>(Access::host(view) + skipped)};
    }
    return {memory->allocation->space(),
            memory->allocation->address() + Access::binding(view).byteOffset + skipped};
}

/// The bytes from the start of one array to the start of another, if they share any.
std::optional<std::int64_t> sharing(const ConstView& first, const ArrayLayout& firstLayout,
                                    const ConstView& second, const ArrayLayout& secondLayout) {
    const Place from = placeOf(first, firstLayout);
    const Place to = placeOf(second, secondLayout);
    const auto distance = static_cast<std::int64_t>(to.address - from.address);
    return from.space == to.space && overlap(firstLayout, secondLayout, distance) ? std::optional(distance)
                                                                                  : std::nullopt;
}

void checkOwner(std::string_view name, const Device& owner, const Device& device) {
    if (Access::state(owner).open != Access::state(device).open) {
        fail(ErrorCode::InvalidArgument, "the {} is on {}, but the plan is on {}", name, owner.info().id,
             owner.info().id == device.info().id ? "another borrowed device" : device.info().id);
    }
}

std::int64_t checkedItems(const CheckedSpec& spec, std::optional<std::int64_t> items) {
    if (items && !spec.batch) {
        fail(ErrorCode::InvalidArgument, "a batch of {} was given, but axis 0 of the plan is convolved",
             *items);
    }
    if (items && (*items < 0 || *items > spec.batch)) {
        fail(ErrorCode::InvalidArgument, "a batch of {} was given; this plan takes from 0 to {}", *items,
             spec.batch.value_or(1));
    }
    return items.value_or(spec.batch.value_or(1));
}

void checkWorkspace(const CheckedCall& call, const View& workspace, std::int64_t bytes,
                    const Device& device) {
    constexpr std::uint64_t alignment = 16;
    if (Access::isOnHost(workspace)) {
        fail(ErrorCode::InvalidArgument, "the workspace is host memory; it must be on {}", device.info().id);
    }
    checkOwner("workspace", Access::memory(workspace)->device, device);

    const ArrayLayout layout{"workspace", Type::Float32, {bytes / sizeOf(Type::Float32)}, {1}};
    if (const std::int64_t given = workspace.size() * sizeOf(workspace.type()); given < bytes) {
        fail(ErrorCode::InvalidArgument, "the workspace has {} bytes, but the plan needs {}", given, bytes);
    }
    if (const std::uint64_t excess = placeOf(workspace, layout).address % alignment; excess != 0) {
        fail(ErrorCode::InvalidArgument,
             "the workspace starts {} bytes past a multiple of {}; it must start at one", excess, alignment);
    }
    if (sharing(call.input, call.inputLayout, workspace, layout) ||
        sharing(call.output, call.outputLayout, workspace, layout)) {
        fail(ErrorCode::InvalidArgument,
             "the first {} bytes of the workspace share memory with the input or the output", bytes);
    }
}

} // namespace

void checkView(const ConstView& view, const ArrayLayout& layout, const Device& device) {
    if (view.type() != layout.type) {
        fail(ErrorCode::InvalidArgument, "the {} is {}, but the spec says {}", layout.name,
             nameOf(view.type()), nameOf(layout.type));
    }
    if (view.size() < layout.offset + layout.span()) {
        fail(ErrorCode::InvalidArgument, "the {} has {} elements, but shape {} with strides {} needs {}",
             layout.name, view.size(), layout.shape, layout.strides, layout.offset + layout.span());
    }
    if (const detail::DeviceMemory* memory = Access::memory(view)) {
        checkOwner(layout.name, memory->device, device);
    }
}

void checkStream(const Stream& stream, const Device& device) {
    checkOwner("stream", Access::state(stream).device, device);
}

CheckedCall::CheckedCall(const CheckedSpec& spec, const Device& device, std::int64_t workspaceBytes,
                         ConstView inputView, View outputView, const ApplyOptions& options)
    : input(std::move(inputView)), output(std::move(outputView)), workspace(Access::workspace(options)),
      items(checkedItems(spec, Access::batch(options))) {
    if (items == 0) {
        return;
    }
    const std::size_t rank = spec.output.shape.size();
    inputLayout = spec.batch ? spec.input.firstItems(items, rank) : spec.input;
    outputLayout = spec.batch ? spec.output.firstItems(items, rank) : spec.output;
    checkView(input, inputLayout, device);
    checkView(output, outputLayout, device);

    isInPlace = spec.problem.inPlace && placeOf(input, inputLayout) == placeOf(output, outputLayout);
    if (const auto distance = isInPlace ? std::nullopt : sharing(input, inputLayout, output, outputLayout)) {
        fail(ErrorCode::InvalidArgument,
             "the input and the output share elements (the output starts {} bytes after the input); use "
             "separate memory, or the very same view with inPlace() on the spec",
             *distance);
    }

    if (workspaceBytes > 0 && workspace) {
        checkWorkspace(*this, *workspace, workspaceBytes, device);
    } else if (workspaceBytes > 0 && spec.callerWorkspace) {
        fail(ErrorCode::InvalidArgument,
             "the spec says callerWorkspace(), so apply needs a workspace of {} bytes", workspaceBytes);
    }
}

} // namespace gpuconv
