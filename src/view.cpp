#include <gpuconv/view.hpp>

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
    return part;
}

} // namespace gpuconv
