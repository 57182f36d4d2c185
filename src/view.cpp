#include <gpuconv/view.hpp>

#include "access.hpp"
#include "support/fail.hpp"
#include "support/integers.hpp"

namespace gpuconv {

ConstView::ConstView(const void* data, Type type, std::int64_t size) : host_(data), size_(size), type_(type) {
    if (size < 0 || size > maxElements) {
        fail(ErrorCode::InvalidArgument, "a view's size is {}; it must be from 0 to {}", size, maxElements);
    }
    if (data == nullptr && size > 0) {
        fail(ErrorCode::InvalidArgument, "a view of {} {} elements has a null address", size, nameOf(type));
    }
}

ConstView ConstView::subview(std::int64_t offset) const {
    return subview(offset, offset < 0 || offset > size_ ? 0 : size_ - offset);
}

ConstView ConstView::subview(std::int64_t offset, std::int64_t size) const {
    if (offset < 0 || size < 0 || size > size_ - offset) {
        fail(ErrorCode::InvalidArgument, "{} elements at offset {} do not lie within a view of {}", size,
             offset, size_);
    }
    ConstView part = *this;
    part.offset_ += offset;
    part.size_ = size;
    part.isContainer_ = false;
    return part;
}

ConstView ConstView::as(Type type) const {
    const std::int64_t skipped = offset_ * sizeOf(type_);
    const std::uint64_t start = memory_ ? memory_->allocation->address() : 0;
    if (memory_ && (skipped % sizeOf(type) != 0 || start % sizeOf(type) != 0)) {
        fail(ErrorCode::InvalidArgument,
             "the view does not start at a multiple of {} bytes, so it cannot hold {}", sizeOf(type),
             nameOf(type));
    }
    ConstView other = *this;
    other.host_ = memory_ ? nullptr : detail::Access::host(*this);
    other.offset_ = memory_ ? skipped / sizeOf(type) : 0;
    other.size_ = size_ * sizeOf(type_) / sizeOf(type);
    other.type_ = type;
    return other;
}

} // namespace gpuconv
