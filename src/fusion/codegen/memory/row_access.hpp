#pragma once

#include "fusion/codegen/memory/array_access.hpp"
#include "fusion/plan/stencil.hpp"

#include <memory>

namespace gpuconv::fusion {

/// Generates the loads and stores of a stencil's vectors in an array whose rows are contiguous. The
/// boundaries along the other axes are worked out once for each vector, and one instruction moves all its
/// elements if its address allows that.
class RowAccess {
public:
    RowAccess(PassContext& context, const ArrayView& view);

    /// Whether the array has such rows. If not, nothing else may be called.
    bool isContiguous() const;

    /// The elements of a row that are its terms as they stand: those from `first` up to `end`.
    std::int64_t first() const;
    ir::Value end() const;

    /// The element that position 0 along the row stands for.
    std::int64_t shift() const;

    /// A vector of the array.
    struct Place {
        std::shared_ptr<const ThreadCoord> coord;
        Location row;      ///< That of the row's element 0.
        ir::Value element; ///< The vector's first element within the row.

        ir::Value offset() const { return row.offset() + element; }
    };

    /// The vector that starts at `element`, in the row of `coord`. It exists only where `isWanted` holds.
    Place locate(const ThreadCoord& coord, ir::Value element, ir::Value isWanted) const;

    /// Whether one instruction can move a vector.
    ir::Value isAligned(const Place& place) const;

    /// Whether all vectors are aligned if one is.
    bool alignsAlike() const;

    /// Loads a vector, which must lie from `first` to `end`. With `isWhole` it must be aligned.
    std::vector<ir::Value> load(const Place& place, bool isWhole) const;

    /// The values of a vector, given what `load` has loaded.
    Values valuesOf(const Place& place, std::span<const ir::Value> stored) const;

    /// Stores the elements of a vector that lie before `end`.
    void store(const Place& place, const Values& values) const;

private:
    Location elementOf(const Place& place, int element) const;

    /// The scalars, or the words of packed integers, that one instruction moves; 0 if there is no such
    /// instruction.
    int wholeWidth() const;

    PassContext& context_;
    const Stencil& stencil_;
    const ArrayView& view_;
    ArrayView rows_; ///< The view without its row.
    ArrayAccess access_;
};

} // namespace gpuconv::fusion
