#pragma once

#include <gpuconv/types.hpp>

#include <cstddef>
#include <string_view>

namespace gpuconv {

/// Where the elements of one of the caller's arrays lie, counted from the one of lowest address.
struct ArrayLayout {
    std::string_view name; ///< "input", "kernel" or "output".
    Type type = Type::Float32;
    Shape shape;
    Strides strides;
    std::int64_t offset = 0; ///< Of that element in its view.

    /// Both are capped just above `maxElements`.
    std::int64_t elements() const;
    std::int64_t span() const;

    std::int64_t spanBytes() const { return span() * sizeOf(type); }

    /// The part that holds the first `items` along axis 0 of a broadcast shape of this rank.
    ArrayLayout firstItems(std::int64_t items, std::size_t rank) const;

    bool operator==(const ArrayLayout&) const = default;
};

Strides denseStrides(const Shape& shape);

/// Whether two indices name one element; or whether two arrays share a byte, if the second starts `distance`
/// bytes after the first. The question is NP-hard: layouts too tangled to settle in a millisecond count as
/// free of overlap.
bool overlapsItself(const ArrayLayout& layout);
bool overlap(const ArrayLayout& first, const ArrayLayout& second, std::int64_t distance);

/// Copies an array's elements, and not the gaps between them.
void copyElements(const ArrayLayout& layout, const std::byte* from, std::byte* to);

} // namespace gpuconv
