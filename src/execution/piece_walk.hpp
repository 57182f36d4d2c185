#pragma once

#include "execution/view_checks.hpp"
#include "runtime/host_region.hpp"

namespace gpuconv {

/// The pieces of one call, in row-major order, and which elements of its arrays each one takes.
class PieceWalk {
public:
    /// Which positions of the whole problem an array of a piece follows.
    enum class Follows { Input, Output, Filter };

    /// Both must outlive it.
    PieceWalk(const CheckedSpec& piece, const CheckedCall& call);

    std::int64_t count() const { return count_; }

    /// The numbers of a piece, without the strides of its arrays.
    fusion::CallNumbers numbersOf(std::int64_t piece) const;

    /// The elements of a caller's array that a piece takes. `whole` is that array's layout in the call,
    /// `planned` that in the plan of a piece, and `dense` that in this piece.
    runtime::HostRegion regionOf(std::int64_t piece, Follows follows, const ConstView& view,
                                 const ArrayLayout& whole, const VariableLayout& planned,
                                 const ArrayLayout& dense) const;

    /// The last piece whose input has any of the positions that this one's outputs have.
    std::int64_t lastReaderOf(std::int64_t piece) const;

private:
    struct Cut {
        const PieceAxis* axis;
        std::int64_t outputs; ///< Those of all pieces, in this call.
        std::int64_t pieces;
        std::int64_t weight; ///< How far apart the numbers of neighbouring pieces are.

        /// For each piece along the axis, the last one that reads the positions of its outputs.
        std::vector<std::int64_t> lastReaders;
    };

    static Interval outputsAlong(const Cut& cut, std::int64_t piece);
    std::vector<fusion::Stretch> inputsAlong(const Cut& cut, std::int64_t piece) const;
    void findLastReaders(Cut& cut) const;

    const CheckedSpec& piece_;
    const CheckedCall& call_;
    std::vector<Cut> cuts_;
    std::int64_t count_ = 1;
};

} // namespace gpuconv
