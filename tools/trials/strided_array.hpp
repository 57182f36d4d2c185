#pragma once

#include "trials/oracle.hpp"

#include <gpuconv/view.hpp>

#include <random>

namespace gpuconv::trials {

/// Host memory that holds a strided array, with NaNs in the gaps and on both sides.
class StridedArray {
public:
    /// Empty `strides` mean dense. `offset` elements come before the array.
    StridedArray(Type type, Shape shape, Strides strides, int offset);

    void randomise(std::mt19937& random);

    /// The elements, with leading axes of extent 1 up to `rank`.
    ExactArray values(std::size_t rank) const;

    /// Whether all the memory is as in `before`, but for the first `count` elements in row-major order.
    bool differsOnlyIn(std::int64_t count, const StridedArray& before) const;

    bool operator==(const StridedArray&) const = default;

    /// All the memory, not only the array.
    View memory() { return {bytes_.data(), type_, std::ssize(bytes_) / sizeOf(type_)}; }

private:
    void forEachElement(const std::function<void(std::size_t byteOffset)>& visit) const;

    Type type_;
    Shape shape_;
    Strides strides_;
    std::int64_t origin_;
    std::vector<unsigned char> bytes_;
};

} // namespace gpuconv::trials
