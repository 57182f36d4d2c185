#pragma once

#include "bindings.hpp"

#include <nanobind/ndarray.h>

namespace gpuconv::python {

/// An array of any library, which it keeps alive.
class Memory {
public:
    explicit Memory(nb::ndarray<nb::ro> array);

    Type type() const { return type_; }
    Shape shape() const;

    /// None if it is dense and row-major.
    std::optional<Strides> strides() const;

    /// That of the element whose indices are all 0.
    std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(array_.data()); }

    /// The id of the device that holds it, or none for host memory.
    std::optional<std::string> device() const;

    /// Whether it may be written is the caller's to check.
    View viewOn(const Device& device) const;

private:
    std::int64_t strideAlong(std::size_t axis) const;

    nb::ndarray<nb::ro> array_;
    Type type_;
};

/// A `CUstream` or a `hipStream_t` as a number. None is the device's own stream.
using StreamHandle = std::optional<std::uintptr_t>;

std::optional<Stream> streamOn(const Device& device, StreamHandle handle);

} // namespace gpuconv::python
