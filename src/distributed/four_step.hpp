#pragma once

#include "distributed/local_problems.hpp"
#include "distributed/stretches.hpp"
#include "distributed/transposition.hpp"

namespace gpuconv::distributed {

/// Folds the cut into a matrix, as the four-step FFT does, for a problem with no other axis to deal out.
///
/// On a grid of L = L1 L2, position n1 L2 + n2 is row n1 and column n2. One more all-to-all at each end gives
/// a rank whole columns. Their transform, a twiddle and then a transform along n2 give the bin k1 + L1 k2. So
/// between those ends it is a problem with slabs along n2, and with a new last axis of L1 to deal out.
class FourStep {
public:
    /// Chooses L1 and L2, and puts the table of twiddles in `program`. Later calls add jobs to that program,
    /// and reserve its rooms.
    FourStep(const Decomposition& decomposition, RankProgram& program);

    /// Rewrites a problem for the matrix: the cut becomes n2, and a new last axis is n1.
    fusion::Problem asMatrix(fusion::Problem problem) const;

    /// These give L1, the length of a column, and L, the length of the whole grid.
    std::int64_t height() const { return height_; }
    std::int64_t length() const { return height_ * columns_.columns; }

    /// The columns of each rank, which are its slab along n2.
    Slabs slabs() const;

    /// An operand in this rank's columns: the expression that reads it at each place, and the number of rows
    /// from the top that may hold anything but zeros.
    struct Columns {
        Expr value;
        std::int64_t rows;
    };

    /// Adds to a script the jobs and the all-to-all that bring this rank its columns of the input or the
    /// filter.
    Columns spread(fusion::Array array, Script& script);

    /// How many rows of the result, from the top, the output needs.
    std::int64_t outputRows() const;

    /// The writes that store `value`, the result at each place of this rank's columns, for `collect` to send.
    std::vector<fusion::Write> keep(const Expr& value);

    /// Adds to a script the all-to-all and the job that take what `keep` has stored to the caller's output.
    void collect(Script& script);

    /// The twiddle exp(-2 pi i k1 n2 / L) at each place of this rank's columns.
    Expr twiddle() const;

    /// The problem's `onSpectrum`, rewritten for the matrix: the index along the cut is k2, and the function
    /// sees the bin k1 + L1 k2.
    fusion::Function spectrumFunction(const Expr& k1) const;

private:
    /// One stretch of an array on the grid, which travels between slabs and columns as a matrix of its own.
    struct Shipment {
        Stretch stretch;
        Stretch own; ///< The part of the stretch that comes from this rank's slab.
        Transposition moves;
        std::int64_t inRows;    ///< Where it starts in `Room::Rows`, in elements.
        std::int64_t inColumns; ///< Where it starts in `Room::Columns`, in elements.
    };

    /// How one array travels between slabs and columns: its shipments, and the memory at their two ends.
    struct Route {
        Cell cell;
        Type type;
        std::vector<Shipment> shipments;
        fusion::Memory rows;
        fusion::Memory columns;
    };

    void chooseGrid();

    /// The stretches of an array along the cut, whose terms are positions from 0 to L - 1.
    std::vector<Stretch> stretchesOnGrid(fusion::Array array) const;

    Route routeOf(fusion::Array array, bool isComplex);

    /// The messages of all shipments in one direction. `add` is `toBlocks` or `toSlabs`.
    Exchange exchangeOf(const Route& route, decltype(&Transposition::toBlocks) add) const;

    /// These give the offset of a job's element in `Room::Rows` or `Room::Columns`, and whether the shipment
    /// has that element. `inRows` is for a job on this rank's slab, and `inColumns` for one on its columns.
    std::pair<Expr, Expr> inRows(const Route& route, const Shipment& shipment, fusion::Array array) const;
    std::pair<Expr, Expr> inColumns(const Route& route, const Shipment& shipment, fusion::Array array) const;

    /// Adds the job that copies this rank's slab into its shipments, and gives the job's number. `isOdd` is
    /// for an odd entry of the filter, whose mirrored side changes sign.
    std::size_t addPacking(const Route& route, fusion::Array array, bool isOdd);

    Expr conjugatedForInverse(const Expr& value) const;

    const Decomposition& decomposition_;
    const fusion::Problem& problem_;
    const fusion::Axis& axis_;
    RankProgram& program_;
    Formulas formulas_;
    std::int64_t height_ = 1;
    Blocks columns_; ///< The L2 columns, in at most one block for each rank.
};

} // namespace gpuconv::distributed
