#pragma once

#include <gpuconv/device.hpp>
#include <gpuconv/view.hpp>

#include <cstdint>
#include <vector>

namespace gpuconv {

/// Device memory, freed with its last copy or view. Copies share the memory.
class GPUCONV_API Buffer {
public:
    /// `size` uninitialised elements.
    Buffer(const Device& device, Type type, std::int64_t size);

    /// A copy of host data.
    Buffer(const Device& device, const ConstView& host);

    Type type() const { return view_.type(); }

    /// The number of elements.
    std::int64_t size() const { return view_.size(); }

    /// Overwrites the buffer with host data of the same type and size, after the work enqueued so far.
    void write(const ConstView& host);

    /// Waits for the work enqueued so far and copies the buffer to host memory of the same type and size.
    void read(const View& host) const;

    template <class T, detail::If<detail::isElement<T>> = true>
    std::vector<T> read() const {
        std::vector<T> host(static_cast<std::size_t>(size()));
        read(host);
        return host;
    }

    /// The elements from `offset` on, or `size` of them.
    View subview(std::int64_t offset) { return view_.subview(offset); }
    View subview(std::int64_t offset, std::int64_t size) { return view_.subview(offset, size); }
    ConstView subview(std::int64_t offset) const { return view_.subview(offset); }
    ConstView subview(std::int64_t offset, std::int64_t size) const { return view_.subview(offset, size); }

    operator View() { return view_; }
    operator ConstView() const { return view_; }

private:
    View view_;
};

} // namespace gpuconv
