#pragma once

#include "fft/butterfly.hpp"
#include "fusion/plan/array_view.hpp"
#include "fusion/plan/entries.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace gpuconv::fusion {

/// The outputs that one transform of this length gives along a convolved axis, without the help of a period.
std::int64_t hopOf(const Problem& problem, const Axis& axis, std::int64_t length);

struct GridAxis {
    enum class Kind {
        Own,      ///< An axis of the problem: a transform, or else its items or outputs.
        Segments, ///< Of overlap-save.
        Taps,     ///< Of a direct sum.
    };

    Kind kind = Kind::Own;
    int axis = 0; ///< Of the problem.
    Extent extent;

    bool isCyclic = false; ///< The transform's length is a period, so it needs no padding.
    bool isSummed = false;
    bool isMixed = false;     ///< It counts the channels before a mix, or after it.
    bool isSymmetric = false; ///< It is transformed, and each entry's spectrum is even or odd along it.
};

/// The grid that a problem is transformed on, and where its arrays lie on it.
///
/// A convolved axis whose transform is too short for all its outputs gets a further axis of segments. One of
/// length 1 gets a further axis of taps. Those stand before the first convolved axis.
struct Grid {
    /// `transformLengths` has an entry for each axis of the problem, which is 1 for a batch.
    Grid(const Problem& problem, const std::vector<std::int64_t>& transformLengths,
         std::optional<fft::Butterfly::Kind> kind = std::nullopt);

    /// The kernel of a problem that differs from the grid's own in nothing else.
    ArrayView filterView(const Problem& problem) const;

    /// The axis of a kind that comes from an axis of the problem, or -1.
    int find(int axis, GridAxis::Kind kind = GridAxis::Kind::Own) const;

    /// For use in place: whether each transform reads only the elements that it writes, and whether each
    /// position does.
    bool isLocal() const;
    bool readsWhereItWrites() const;

    /// Whether each transform takes all the samples of the input function's totals, and each just once.
    bool holdsTotals() const;

    /// Whether only half of the spectrum along an axis is stored, besides the half of real data.
    bool isMirrored(int axis) const {
        return axes[axis].isSymmetric && (axis != firstAxis || firstKind == fft::Butterfly::Kind::Complex);
    }

    std::vector<GridAxis> axes;
    std::vector<std::int64_t> lengths; ///< Of each axis's transform.

    /// The first butterfly of all runs along this axis, and is of this kind.
    int firstAxis = 0;
    fft::Butterfly::Kind firstKind = fft::Butterfly::Kind::Complex;

    Type binType = Type::ComplexFloat32; ///< Of the stored spectrum.
    std::shared_ptr<const Entries> entries;

    ArrayView input;
    ArrayView filter;
    ArrayView output;

    /// The bins as `onSpectrum` sees them. It has no memory.
    ArrayView bins;
    std::vector<Steps> coordinates;
    bool mayBeInPlace = false;
    bool hasFilter = true;
    std::vector<const Node*> totals; ///< Of the input's function, each after those that it needs.
    bool hasRuns = false;

private:
    void addAxes(const Problem& problem, const std::vector<std::int64_t>& transformLengths);
    bool liesAlike(std::size_t g) const;
    ArrayView viewOf(const Problem& problem, Array array, BufferRole role) const;
    void placeInput(const Problem& problem, int axis);
    void describeFilter(const Problem& problem);
    void serveFunctions(const Problem& problem);
    void placeBins(const Problem& problem);
    void setSteps(ArrayView& view, const Problem& problem) const;
    bool keepsItemsApart() const;
    void placeOutput(const Problem& problem, int axis);
};

} // namespace gpuconv::fusion
