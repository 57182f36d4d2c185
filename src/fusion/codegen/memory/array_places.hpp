#pragma once

#include "fusion/codegen/pass_context.hpp"
#include "fusion/codegen/thread_coord.hpp"

namespace gpuconv::fusion {

/// Where one value of a butterfly lies in an array, as IR values. `ArrayPlaces::locate` finds it along the
/// axes whose lines are linear, and `ArrayPlaces::forEachElement` resolves the others.
struct Location {
    /// The index `t` of a term on the array's line along one axis.
    struct Index {
        int axis;
        Position t;
    };

    const ThreadCoord* coord;
    int k; ///< Which of the butterfly's values this is.
    Entry entry;
    ir::Value exists;   ///< Where false, the value loads as 0 and is not stored.
    ir::Value isStored; ///< Where false, the value is the boundary's constant, and not in memory.
    ir::Value isOwner;  ///< Whether this value makes the function's writes. See `Image::isOwner`.

    /// The element's offset in the array and then, if it has a function or an addressing, the value of
    /// each of the pass's coordinates.
    std::vector<ir::Value> offsets;

    std::vector<ir::Value> negations; ///< Each of these that is true changes the value's sign.
    std::vector<Index> unresolved;    ///< The indices that `offsets` do not include yet.
    std::vector<Index> chirped;       ///< The indices along the axes whose lines have a chirp.

    ir::Value offset() const { return offsets.front(); }
    std::span<const ir::Value> coordinates() const { return std::span(offsets).subspan(1); }
};

/// The element of an array that stands for a value of a butterfly. It is normally the element at the value's
/// own position. But half a spectrum of real data lacks the frequencies above n / 2, whose images are the
/// conjugates at the opposite frequencies: for n = 8, bin 5 has the image 3.
struct Image {
    ir::Value isMirrored; ///< Whether the element is the conjugate, at the opposite frequency.
    ir::Value isOwner;    ///< Whether this value writes the element. Of two with one image, only one does.
};

/// Finds where the values of butterflies lie in an array, by taking their positions through the view's axis
/// maps.
class ArrayPlaces {
public:
    ArrayPlaces(PassContext& context, const ArrayView& view)
        : context_(context), pass_(context.pass), view_(view) {}

    Image imageOf(const ThreadCoord& coord, int k) const;

    /// Whether value `k` stands for two elements of half a spectrum: its own, and the one at the opposite
    /// frequency, which is the image of no other value. This can happen at frequencies 0 and n / 2 of the
    /// halved axis.
    ir::Value hasSecondImage(const ThreadCoord& coord, int k) const;

    /// The matrix entry that a butterfly lies in. In an array of separate channels, the entry's number is the
    /// channel.
    Entry entryAt(const ThreadCoord& coord) const;

    /// Locates value `k` of a butterfly or, where `isMirrored`, the element at the opposite frequency.
    Location locate(const ThreadCoord& coord, int k, ir::Value isMirrored) const;

    /// Resolves a location's remaining indices, and emits `visit` for each element that folds onto it. If
    /// there may be several, `visit` is the body of a loop.
    void forEachElement(Location location, const std::function<void(const Location&)>& visit) const;

    /// The index on the view's line of the term that value `k` of a butterfly holds along an axis, and
    /// whether it holds one.
    std::pair<Position, ir::Value> termAlong(int axis, const ThreadCoord& coord, int k) const;

    /// Moves a location by some elements along an axis.
    void advance(Location& location, int axis, ir::Value elements) const;

    /// Whether more than one element may fold onto a location.
    bool foldsSeveral(const Location& location) const;

private:
    Position positionAlong(int axis, const ThreadCoord& coord, int k) const;
    Position mirroredAlong(int axis, const ThreadCoord& coord, int k, ir::Value isMirrored) const;

    /// Whether the pass also computes the bin at the opposite frequency to value `k`. The first butterfly of
    /// real data keeps one of each conjugate pair, but both where its digit is its own mirror: 0, or half the
    /// radix.
    ir::Value hasOppositeValue(const ThreadCoord& coord, int k) const;

    /// How far `Location::offsets[offset]` moves for one element along an axis.
    std::int64_t stepOf(std::size_t offset, int axis) const;

    /// What an axis's map makes of a position.
    struct Mapped {
        Position t;
        ir::Value exists;
        ir::Value isBehind;
        ir::Value wrap; ///< The position's offset less the position itself.
    };

    Mapped mappedAlong(int axis, const Position& position, const ThreadCoord& coord, int k) const;

    /// The weighted sum of the positions along the axes for which `isSummed` holds, in one of
    /// `Location::offsets`.
    ir::Value linearPart(std::size_t offset, const std::vector<bool>& isSummed, const ThreadCoord& coord,
                         int k) const;

    /// Takes a position through one axis's map, and updates the location. `isSummed` says that the offsets
    /// include the position already; otherwise its index joins the unresolved ones.
    void placeAlong(Location& location, int axis, const Position& position, bool isSummed) const;

    PassContext& context_;
    const Pass& pass_;
    const ArrayView& view_;
};

} // namespace gpuconv::fusion
