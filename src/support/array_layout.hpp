#pragma once

#include <gpuconv/types.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>

namespace gpuconv {

/// Where the elements of one of the caller's arrays lie, counted from the one of lowest address. An array
/// with a view for each channel or entry has that many parts, and this describes each.
struct ArrayLayout {
    std::string name; ///< As in "the input".
    Type type = Type::Float32;
    Shape shape;
    Strides strides;
    std::int64_t offset = 0; ///< Of that element in its view.
    std::int64_t parts = 1;
    std::vector<int> unread;   ///< Parts, in ascending order.
    bool hasFirstAxis = false; ///< Its own first axis is that of the broadcast shape.
    bool isPlanar = false;     ///< Its parts are real and imaginary ones in turn.

    /// It is a dense kernel. More elements than it has are then a mistake, and not room to spare.
    bool fillsView = false;

    bool isRead(std::size_t part) const {
        return !std::ranges::binary_search(unread, static_cast<int>(part));
    }

    /// Both are capped just above `maxElements`.
    std::int64_t elements() const;
    std::int64_t span() const;

    /// Where the element with all indices 0 is.
    std::int64_t origin() const;

    std::int64_t spanBytes() const { return span() * sizeOf(type); }

    /// What holds the first `items` along axis 0 of the broadcast shape.
    ArrayLayout firstItems(std::int64_t items) const;

    bool operator==(const ArrayLayout&) const = default;
};

Strides denseStrides(const Shape& shape);

// These throw `InvalidArgument` or `LimitExceeded`.

void checkShape(std::string_view name, const Shape& shape);
ArrayLayout checkedLayout(const std::string& name, Type type, const Shape& shape,
                          const std::optional<Strides>& strides);
void checkWritable(const ArrayLayout& layout, std::string_view consequence = {});

/// With leading axes of extent 1.
ArrayLayout withRank(ArrayLayout layout, std::size_t rank);

/// Whether two indices name one element; or whether two arrays share a byte, if the second starts `distance`
/// bytes after the first. The question is NP-hard, so these throw `LimitExceeded` for layouts too tangled to
/// settle in a few milliseconds.
bool overlapsItself(const ArrayLayout& layout);
bool overlap(const ArrayLayout& first, const ArrayLayout& second, std::int64_t distance);

/// Copies an array's elements, and not the gaps between them.
void copyElements(const ArrayLayout& layout, const std::byte* from, std::byte* to);

} // namespace gpuconv
