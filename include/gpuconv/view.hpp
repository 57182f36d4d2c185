#pragma once

#include <gpuconv/detail/host_range.hpp>
#include <gpuconv/types.hpp>

#include <cstdint>
#include <memory>
#include <type_traits>

namespace gpuconv {

namespace detail {

struct DeviceMemory;

} // namespace detail

/// A run of elements to read, in host or device memory. A `Buffer`, a `std::vector`, a `std::span` and a
/// `std::array` all convert to one. A view of a `Buffer` keeps its memory alive; any other view does not.
///
/// A view has no shape: the spec gives that. The array's element of lowest address is the view's first
/// element, also when strides are negative. The view may be longer than the array. But a container, or a
/// `Buffer` made from one, is refused if it has more taps than a kernel without strides; pass a `subview` of
/// it.
class GPUCONV_API ConstView {
public:
    /// `size` elements of host memory.
    ConstView(const void* data, Type type, std::int64_t size);

    template <class R, detail::If<detail::isHostRange<const R&>> = true>
    ConstView(const R& range)
        : ConstView(detail::dataOf(range), typeOf<std::remove_cv_t<detail::ElementOf<const R>>>,
                    detail::countOf(range)) {
        state_.isContainer = true;
    }

    Type type() const { return state_.type; }

    /// The number of elements.
    std::int64_t size() const { return state_.size; }

    bool isOnHost() const { return state_.memory == nullptr; }

    /// The elements from `offset` on, or `size` of them.
    ConstView subview(std::int64_t offset) const;
    ConstView subview(std::int64_t offset, std::int64_t size) const;

    /// The same memory as elements of another type, as many as fit. It must be aligned for them.
    ConstView as(Type type) const;

private:
    friend struct detail::Access;

    struct State {
        const void* host = nullptr;
        std::shared_ptr<const detail::DeviceMemory> memory;
        std::int64_t offset = 0;
        std::int64_t size = 0;
        Type type = Type::Float32;
        bool isContainer = false; ///< It is all of a container, or of a copy of one.
    };

    State state_;
};

/// A run of elements to write. See `ConstView`.
class View : public ConstView {
public:
    /// `size` elements of host memory.
    View(void* data, Type type, std::int64_t size) : ConstView(data, type, size) {}

    template <class R, detail::If<detail::isWritableHostRange<R>> = true>
    View(R&& range) // NOLINT(bugprone-forwarding-reference-overload): a View is no range
        : ConstView(range) {}

    View subview(std::int64_t offset) const { return View(ConstView::subview(offset)); }
    View subview(std::int64_t offset, std::int64_t size) const {
        return View(ConstView::subview(offset, size));
    }
    View as(Type type) const { return View(ConstView::as(type)); }

private:
    friend struct detail::Access;

    explicit View(const ConstView& view) : ConstView(view) {}
};

} // namespace gpuconv
