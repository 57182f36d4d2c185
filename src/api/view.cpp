#include <gpuconv/view.hpp>

#include "runtime/handles.hpp"
#include "support/fail.hpp"
#include "support/integers.hpp"

namespace gpuconv {

ConstView::ConstView(const void* data, Type type, std::int64_t size)
    : state_{.host = data, .size = size, .type = type} {
    if (size < 0 || size > maxElements) {
        fail(ErrorCode::InvalidArgument, "a view's size is {}; it must be from 0 to {}", size, maxElements);
    }
    if (data == nullptr && size > 0) {
        fail(ErrorCode::InvalidArgument, "a view of {} {} elements has a null address", size, nameOf(type));
    }
}

ConstView ConstView::subview(std::int64_t offset) const {
    return subview(offset, offset < 0 || offset > state_.size ? 0 : state_.size - offset);
}

ConstView ConstView::subview(std::int64_t offset, std::int64_t size) const {
    if (offset < 0 || size < 0 || size > state_.size - offset) {
        fail(ErrorCode::InvalidArgument, "{} elements at offset {} do not lie within a view of {}", size,
             offset, state_.size);
    }
    ConstView part = *this;
    part.state_.offset += offset;
    part.state_.size = size;
    part.state_.isContainer = false;
    return part;
}

ConstView ConstView::as(Type type) const {
    const std::int64_t skipped = state_.offset * sizeOf(state_.type);
    const std::uint64_t start = state_.memory ? state_.memory->allocation->address() : 0;
    if (state_.memory && (skipped % sizeOf(type) != 0 || start % sizeOf(type) != 0)) {
        fail(ErrorCode::InvalidArgument,
             "the view does not start at a multiple of {} bytes, so it cannot hold {}", sizeOf(type),
             nameOf(type));
    }
    ConstView other = *this;
    other.state_.host = state_.memory ? nullptr : hostBytesOf(*this);
    other.state_.offset = state_.memory ? skipped / sizeOf(type) : 0;
    other.state_.size = state_.size * sizeOf(state_.type) / sizeOf(type);
    other.state_.type = type;
    return other;
}

} // namespace gpuconv
