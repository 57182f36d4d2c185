#pragma once

#include "fusion/codegen/pass_context.hpp"
#include "fusion/codegen/thread_coord.hpp"

namespace gpuconv::fusion {

/// Where a value of a butterfly lies in an array, in a kernel under construction.
struct Location {
    struct Index {
        int axis;
        Position t;
    };

    const ThreadCoord* coord;
    int k;
    Entry entry;
    ir::Value exists;
    ir::Value isStored; ///< Else it is the boundary's constant.
    ir::Value isOwner;  ///< As in `Image`.
    std::vector<ir::Value>
        offsets; ///< The element's own, then the pass's coordinates if the array has a function.
    std::vector<ir::Value> negations;
    std::vector<Index> unresolved; ///< Along the axes that the offsets do not count yet.
    std::vector<Index> chirped;

    ir::Value offset() const { return offsets.front(); }
    std::span<const ir::Value> coordinates() const { return std::span(offsets).subspan(1); }
};

/// An element that stands for a value. Only in half a spectrum can it be other than the value's own.
struct Image {
    ir::Value isMirrored; ///< It is the conjugate, at the opposite frequency.
    ir::Value isOwner;    ///< No other value has this image too.
};

/// Takes the values of butterflies through a view's index maps.
class ArrayPlaces {
public:
    ArrayPlaces(PassContext& context, const ArrayView& view)
        : context_(context), pass_(context.pass), view_(view) {}

    Image imageOf(const ThreadCoord& coord, int k) const;

    /// Whether the half spectrum holds the opposite frequency too, and no other value has that for its image.
    ir::Value hasSecondImage(const ThreadCoord& coord, int k) const;

    /// The channel of a vector counts as its entry.
    Entry entryAt(const ThreadCoord& coord) const;

    Location locate(const ThreadCoord& coord, int k, ir::Value isMirrored) const;

    /// Visits the elements that fold onto a location.
    void forEachElement(Location location, const std::function<void(const Location&)>& visit) const;
    bool foldsSeveral(const Location& location) const;

private:
    Position positionAlong(int axis, const ThreadCoord& coord, int k) const;
    Position mirroredAlong(int axis, const ThreadCoord& coord, int k, ir::Value isMirrored) const;
    ir::Value hasOppositeValue(const ThreadCoord& coord, int k) const;
    std::int64_t stepOf(std::size_t offset, int axis) const;
    void advance(Location& location, int axis, ir::Value elements) const;
    void placeAlong(Location& location, int axis, const Position& position, bool isSummed) const;

    PassContext& context_;
    const Pass& pass_;
    const ArrayView& view_;
};

} // namespace gpuconv::fusion
