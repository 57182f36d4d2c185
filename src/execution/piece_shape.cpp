#include "execution/piece_shape.hpp"

#include "spec/piece.hpp"

#include <algorithm>
#include <ranges>

namespace gpuconv {

namespace {

using fusion::Axis;

/// The largest fractions of its input that a segment may keep, for the cut to be worth making, and for it to
/// count as cheap.
constexpr double mostKept = 0.9;
constexpr double mostKeptCheaply = 0.55;

/// Whether the host can gather the segments of a convolved axis: each term is one element as it stands, or a
/// value of the boundary. A filter that is given on a grid reaches everywhere.
bool hasSegments(const fusion::Problem& problem, const Axis& axis) {
    const fusion::Line& line = axis.input;
    return problem.kind == fusion::Problem::Kind::Convolution && !problem.onSpectrum &&
           !problem.hasTotals() && axis.filter.period == 0 && line.oddSide == 0 && !line.flips &&
           (line.period == 0 || (line.support.size() <= line.period && line.period % line.spacing == 0));
}

/// The outputs of a piece half as long along an axis.
std::int64_t halfOf(const Axis& axis, std::int64_t outputs) {
    return std::min(roundUp(ceilDivide(outputs, 2), outputsPerCycle(axis)), outputs);
}

bool hasConstant(const Axis& axis) {
    return axis.input.boundary == Boundary::Constant;
}

} // namespace

PieceShape::PieceShape(const CheckedSpec& whole)
    : whole_(whole), problem_(whole.withAllLags.axes.empty() ? whole.job.problem : whole.withAllLags) {
    const auto mayCut = [&](const Axis& axis) {
        return !whole.isRagged() && axis.channel == fusion::Channel::None &&
               axis.kind != Axis::Kind::Summed && !whole.signature.uncutAxes.contains(axis.label) &&
               (!axis.isConvolved() || hasSegments(problem_, axis));
    };

    // Beyond a corner, zero wins over the constant. So if any convolved axis is cut, so are all with a
    // constant.
    const bool cutsConstants = std::ranges::all_of(
        problem_.axes, [&](const Axis& axis) { return !hasConstant(axis) || mayCut(axis); });
    for (const Axis& axis : problem_.axes) {
        outputs_.push_back(axis.output.count);
        isCuttable_.push_back(mayCut(axis) && (!axis.isConvolved() || cutsConstants));
    }
}

std::int64_t PieceShape::inputsAlong(std::size_t a, std::int64_t outputs) const {
    const Axis& axis = problem_.axes[a];
    if (outputs == axis.output.count) {
        return axis.input.count;
    }
    return axis.isConvolved() ? termsTaken(problem_, axis, outputs).size()
                              : std::min(axis.input.count, outputs);
}

double PieceShape::keptByHalving(std::size_t a) const {
    const Axis& axis = problem_.axes[a];
    if (!isCuttable_[a] || halfOf(axis, outputs_[a]) == outputs_[a]) {
        return 1;
    }
    if (!axis.isConvolved()) {
        return 0;
    }
    const std::int64_t length =
        outputs_[a] == axis.output.count
            ? std::max(axis.input.count, termsTaken(problem_, axis, outputs_[a]).size())
            : inputsAlong(a, outputs_[a]);
    return static_cast<double>(inputsAlong(a, halfOf(axis, outputs_[a]))) / static_cast<double>(length);
}

void PieceShape::halveDownTo(std::int64_t bytes) {
    // The outermost axis in memory leaves the longest runs to copy.
    const auto distanceOf = [&](std::size_t a) {
        const Axis& axis = problem_.axes[a];
        return keptByHalving(a) <= mostKeptCheaply ? std::abs(axis.output.stride) * outputs_[a] : 0;
    };
    while (ofPiece().total > bytes) {
        const std::size_t a =
            std::ranges::max(std::views::iota(std::size_t{0}, outputs_.size()), {}, distanceOf);
        if (distanceOf(a) == 0) {
            return;
        }
        outputs_[a] = halfOf(problem_.axes[a], outputs_[a]);
    }
}

bool PieceShape::halve() {
    const std::size_t a = std::ranges::min(std::views::iota(std::size_t{0}, outputs_.size()), {},
                                           [&](std::size_t each) { return keptByHalving(each); });
    if (keptByHalving(a) > mostKept) {
        return false;
    }
    outputs_[a] = halfOf(problem_.axes[a], outputs_[a]);
    return true;
}

Footprint PieceShape::ofPiece() const {
    Footprint arrays;
    const auto add = [&](const ArrayLayout& layout, const auto& countAlong) {
        std::int64_t elements = 1;
        for (std::size_t own = 0; own < layout.shape.size(); ++own) {
            elements = cappedProduct(elements, layout.shape[own] == 1 ? 1 : countAlong(own));
        }
        for (std::int64_t part = 0; part < layout.parts; ++part) {
            arrays.add(elements * sizeOf(layout.type));
        }
    };
    const auto followsBatch = [&](const VariableLayout& layout, std::size_t own) {
        const auto a = static_cast<std::size_t>(layout.problemAxes[own]);
        return isCuttable_[a] && !problem_.axes[a].isConvolved() ? outputs_[a] : layout.shape[own];
    };
    add(whole_.applied, [&](std::size_t own) {
        const auto a = static_cast<std::size_t>(whole_.applied.problemAxes[own]);
        return isCuttable_[a] ? inputsAlong(a, outputs_[a]) : whole_.applied.shape[own];
    });
    add(whole_.output, [&](std::size_t own) { return outputs_[whole_.output.problemAxes[own]]; });
    if (problem_.kind == fusion::Problem::Kind::Convolution) {
        add(whole_.prepared, [&](std::size_t own) { return followsBatch(whole_.prepared, own); });
    }
    for (const Signature::Array& array : whole_.signature.arrays) {
        if (array.followsPieces) {
            add(array.layout, [&](std::size_t label) {
                const std::size_t a =
                    std::ranges::find(problem_.axes, static_cast<int>(label), &Axis::label) -
                    problem_.axes.begin();
                return isCuttable_[a] ? std::max(outputs_[a], inputsAlong(a, outputs_[a]))
                                      : array.layout.shape[label];
            });
        }
    }
    return arrays;
}

Footprint PieceShape::ofWholeArrays() const {
    Footprint arrays;
    for (const Signature::Array& array : whole_.signature.arrays) {
        arrays.add(array.followsPieces || array.lengthNumber > 0 ? 0 : array.layout.spanBytes());
    }
    return arrays;
}

std::int64_t PieceShape::pieces() const {
    std::int64_t count = 1;
    for (std::size_t a = 0; a < outputs_.size(); ++a) {
        count *= ceilDivide(problem_.axes[a].output.count, outputs_[a]);
    }
    return count;
}

Shape PieceShape::outputs() const {
    Shape cut = outputs_;
    bool hasSegments = false;
    for (std::size_t a = 0; a < cut.size(); ++a) {
        hasSegments =
            hasSegments || (problem_.axes[a].isConvolved() && cut[a] < problem_.axes[a].output.count);
    }
    for (std::size_t a = 0; a < cut.size(); ++a) {
        const Axis& axis = problem_.axes[a];
        cut[a] = cut[a] < axis.output.count || (hasSegments && hasConstant(axis)) ? cut[a] : 0;
    }
    return cut;
}

std::int64_t amplePieceBytes(const DeviceLimits& limits) {
    return std::min<std::int64_t>(256 << 20, usableBytes(limits) / 8);
}

std::int64_t usableBytes(const DeviceLimits& limits) {
    return limits.memoryBytes - std::min<std::int64_t>(limits.memoryBytes / 16, 1 << 30);
}

} // namespace gpuconv
