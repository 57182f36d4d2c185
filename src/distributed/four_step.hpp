#pragma once

#include "distributed/local_problems.hpp"
#include "distributed/stretches.hpp"
#include "distributed/transposition.hpp"

namespace gpuconv::distributed {

/// Folds the axis that is cut into a matrix, for a problem with no other axis to deal out.
///
/// On a grid of L = L1 L2, position n1 L2 + n2 is row n1 and column n2. One more all-to-all at each end gives
/// a rank whole columns. Their transform, a twiddle and then a transform along n2 give the bin k1 + L1 k2. So
/// between those ends it is a problem with slabs along n2, and with a new last axis of L1 to deal out.
class FourStep {
public:
    FourStep(const Decomposition& decomposition, RankProgram& program);

    /// The same problem on the folded axes.
    fusion::Problem asMatrix(fusion::Problem problem) const;

    std::int64_t height() const { return height_; }
    std::int64_t length() const { return height_ * columns_.columns; }

    /// Along n2.
    Slabs slabs() const;

    /// A value at each place of this rank's columns, and how many rows may not be zero.
    struct Columns {
        Expr value;
        std::int64_t rows;
    };

    /// Adds to a script what brings this rank its columns of the input or the kernel.
    Columns spread(fusion::Array array, Script& script);

    /// The rows of the result that the output needs, and the writes that keep them.
    std::int64_t outputRows() const;
    std::vector<fusion::Write> keep(const Expr& value);

    /// Adds what takes those to the caller's output.
    void collect(Script& script);

    /// exp(-2 pi i k1 n2 / L) at each place of this rank's columns.
    Expr twiddle() const;

    /// `onSpectrum` as a function of k2, for a given k1.
    fusion::Function spectrumFunction(const Expr& k1) const;

private:
    /// A stretch of an array, which travels as a matrix of its own.
    struct Shipment {
        Stretch stretch;
        Stretch own;
        Transposition moves;
        std::int64_t inRows; ///< Where it starts in those rooms, in elements.
        std::int64_t inColumns;
    };

    struct Route {
        Cell cell;
        Type type;
        std::vector<Shipment> shipments;
        fusion::Memory rows;
        fusion::Memory columns;
    };

    void chooseGrid();
    std::vector<Stretch> stretchesOnGrid(fusion::Array array) const;
    Route routeOf(fusion::Array array, bool isComplex);
    Exchange exchangeOf(const Route& route, decltype(&Transposition::toBlocks) add) const;

    /// An offset in a room, and whether a shipment has that element.
    std::pair<Expr, Expr> inRows(const Route& route, const Shipment& shipment, fusion::Array array) const;
    std::pair<Expr, Expr> inColumns(const Route& route, const Shipment& shipment, fusion::Array array) const;

    std::size_t addPacking(const Route& route, fusion::Array array, bool isOdd);
    Expr conjugatedForInverse(const Expr& value) const;

    const Decomposition& decomposition_;
    const fusion::Problem& problem_;
    const fusion::Axis& axis_;
    RankProgram& program_;
    Formulas formulas_;
    std::int64_t height_ = 1;
    Blocks columns_;
};

} // namespace gpuconv::distributed
