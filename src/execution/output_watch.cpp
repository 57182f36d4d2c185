#include "execution/output_watch.hpp"

#include "backend/reference/checked_memory.hpp"
#include "support/fail.hpp"

#include <fmt/ranges.h>

namespace gpuconv {
namespace {

using backend::reference::CheckedMemory;

/// Visits each element of each part with its memory, its byte offset there, and its index.
template <class Visit>
void forEachWatched(std::span<const backend::Binding> parts, const ArrayLayout& layout, const Visit& visit) {
    for (const backend::Binding& part : parts) {
        Shape index(layout.shape.size());
        std::int64_t element = layout.offset + layout.origin();
        for (std::int64_t left = layout.elements(); left > 0; --left) {
            visit(static_cast<const CheckedMemory&>(*part.memory),
                  part.byteOffset + element * sizeOf(layout.type), index);
            for (auto a = std::ssize(index) - 1; a >= 0; --a) {
                element += layout.strides[a];
                if (++index[a] < layout.shape[a]) {
                    break;
                }
                element -= std::exchange(index[a], 0) * layout.strides[a];
            }
        }
    }
}

} // namespace

OutputWatch::OutputWatch(const Device& device, std::span<const backend::Binding> parts,
                         const ArrayLayout& layout, bool readsOutput)
    : parts_(parts.first(device.info().kind == DeviceKind::Interpreter ? parts.size() : 0)), layout_(layout) {
    if (!readsOutput) {
        forEachWatched(parts_, layout_, [&](const CheckedMemory& memory, std::int64_t offset, const Shape&) {
            memory.forget(offset, sizeOf(layout_.type));
        });
    }
}

void OutputWatch::check() const {
    forEachWatched(
        parts_, layout_, [&](const CheckedMemory& memory, std::int64_t offset, const Shape& index) {
            if (!memory.isWritten(offset, sizeOf(layout_.type))) {
                fail(ErrorCode::DriverFailed, "element {} of the {} was never written", index, layout_.name);
            }
        });
}

} // namespace gpuconv
