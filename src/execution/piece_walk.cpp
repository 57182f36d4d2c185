#include "execution/piece_walk.hpp"

#include <numeric>
#include <ranges>

namespace gpuconv {

PieceWalk::PieceWalk(const CheckedSpec& piece, const CheckedCall& call) : piece_(piece), call_(call) {
    for (const PieceAxis& axis : std::views::reverse(piece.pieceAxes)) {
        const std::int64_t outputs =
            axis.axis == 0 && call.spec().batch ? call.items : axis.whole.in(call.numbers);
        Cut& cut = cuts_.emplace_back(Cut{&axis, outputs, ceilDivide(outputs, axis.outputs.bound), count_});
        count_ *= cut.pieces;
        if (call.isInPlace) {
            findLastReaders(cut);
        }
    }
}

Interval PieceWalk::outputsAlong(const Cut& cut, std::int64_t piece) {
    const std::int64_t first = piece / cut.weight % cut.pieces * cut.axis->outputs.bound;
    return {first, std::min(first + cut.axis->outputs.bound, cut.outputs) - 1};
}

std::vector<fusion::Stretch> PieceWalk::inputsAlong(const Cut& cut, std::int64_t piece) const {
    const Interval outputs = outputsAlong(cut, piece);
    if (!cut.axis->input) {
        return {{{0, outputs.size() - 1}, outputs.low}};
    }

    fusion::Line line = *cut.axis->input;
    line.count = line.extent().in(call_.numbers);
    line.boundary = line.boundary == Boundary::Mirror && line.count == 1 ? Boundary::Nearest : line.boundary;
    const std::int64_t count = piece_.job.problem.axes[cut.axis->axis].input.extent().at(outputs.size());
    const Interval terms =
        Interval{0, count - 1} + (cut.axis->firstTerm + cut.axis->inputCorner.at(outputs.low));
    std::vector<fusion::Stretch> stretches;
    forEachStretch(line, terms, [&](fusion::Stretch stretch) {
        stretch.terms = stretch.terms + -terms.low;
        if (!stretch.isConstant) {
            stretches.push_back(stretch);
        }
    });
    return stretches;
}

void PieceWalk::findLastReaders(Cut& cut) const {
    cut.lastReaders.assign(cut.pieces, 0);
    const std::int64_t size = cut.axis->outputs.bound;
    for (std::int64_t reader = 0; reader < cut.pieces; ++reader) {
        for (const fusion::Stretch& stretch : inputsAlong(cut, reader * cut.weight)) {
            const Interval read = stretch.elements();
            std::fill(cut.lastReaders.begin() + read.low / size,
                      cut.lastReaders.begin() + read.high / size + 1, reader);
        }
    }
}

std::int64_t PieceWalk::lastReaderOf(std::int64_t piece) const {
    std::int64_t last = 0;
    for (const Cut& cut : cuts_) {
        last += cut.lastReaders[piece / cut.weight % cut.pieces] * cut.weight;
    }
    return last;
}

fusion::CallNumbers PieceWalk::numbersOf(std::int64_t piece) const {
    fusion::CallNumbers numbers = call_.numbers;
    for (const Cut& cut : cuts_) {
        const Interval outputs = outputsAlong(cut, piece);
        numbers[cut.axis->outputs.number.value_or(0)] = outputs.size();
        numbers[cut.axis->corner.number.value_or(0)] = outputs.low;
        if (cut.axis->axis == 0 && piece_.batch) {
            numbers[fusion::itemsNumber] = outputs.size();
        }
    }
    return numbers;
}

runtime::HostRegion PieceWalk::regionOf(std::int64_t piece, Follows follows, const ConstView& view,
                                        const ArrayLayout& whole, const VariableLayout& planned,
                                        const ArrayLayout& dense) const {
    if (planned.isPacked) {
        return runtime::HostRegion::ofBytes(hostBytesOf(view), whole.spanBytes());
    }
    const fusion::Problem& problem = piece_.job.problem;
    runtime::HostRegion region{
        writableHostBytesOf(view) + (whole.offset + whole.origin()) * sizeOf(whole.type), sizeOf(whole.type)};
    const std::vector<std::size_t> order = memoryOrderOf(planned.strides);
    for (const std::size_t own : std::views::reverse(order)) {
        const int label = planned.problemAxes.empty() ? static_cast<int>(own)
                                                      : problem.axes[planned.problemAxes[own]].label;
        const auto cut = std::ranges::find(
            cuts_, label, [&](const Cut& each) { return problem.axes[each.axis->axis].label; });
        const fusion::Axis& along = *std::ranges::find(problem.axes, label, &fusion::Axis::label);
        auto axis = runtime::HostRegion::Axis::of(dense.shape[own], whole.strides[own], 0,
                                                  std::min(dense.shape[own], whole.shape[own]));

        // A further array that is broadcast along a convolved axis has no terms beyond its one element.
        const bool isSegment = along.isConvolved() && follows == Follows::Input &&
                               (!planned.problemAxes.empty() || dense.shape[own] > 1 || whole.shape[own] > 1);
        if (cut != cuts_.end() && isSegment) {
            axis.stretches = inputsAlong(*cut, piece);
        } else if (cut != cuts_.end() && whole.shape[own] > 1 &&
                   (!along.isConvolved() || follows != Follows::Filter)) {
            const Interval outputs = outputsAlong(*cut, piece);
            axis.stretches = {{{0, outputs.size() - 1}, outputs.low}};
        }

        // With prepareInput, a correlation reads its taps from the last to the first.
        if (follows == Follows::Input && problem.input.isConjugated && along.isConvolved() &&
            along.input.oddSide == 0) {
            region.origin += (whole.shape[own] - 1) * axis.stride * region.elementBytes;
            axis.stride = -axis.stride;
        }
        region.axes.push_back(std::move(axis));
    }
    return region;
}

} // namespace gpuconv
