#include "spec/piece.hpp"

#include <algorithm>

namespace gpuconv {

namespace {

using fusion::Axis;
using fusion::Extent;
using fusion::Line;

void cutBatch(Axis& axis, const Extent& outputs) {
    axis.extent = outputs;
    for (Line* line : {&axis.input, &axis.filter, &axis.output}) {
        *line = Line::plain(std::min(line->count, outputs.bound), line->stride);
    }
}

} // namespace

Interval termsTaken(const fusion::Problem& problem, const Axis& axis, std::int64_t outputs) {
    const Interval lags = axis.filter.support;
    return Interval{0, outputs - 1} + axis.output.first - (problem.correlates ? -lags : lags);
}

void cutIntoPiece(CheckedSpec& spec, const Settings& settings) {
    if (!settings.piece) {
        return;
    }
    fusion::Problem& problem = spec.job.problem;

    for (int a = 0; a < std::ssize(problem.axes); ++a) {
        Axis& axis = problem.axes[a];
        const std::int64_t outputs = (*settings.piece)[a];
        if (outputs == 0) {
            continue;
        }
        const Extent whole = axis.isConvolved() ? axis.output.extent() : axis.extent;
        PieceAxis& cut = spec.pieceAxes.emplace_back();
        cut = {a, Extent::givenBy(spec.signature.shapeNumbers.add(), outputs),
               Extent::givenBy(spec.signature.shapeNumbers.add(), whole.bound - 1), whole};
        if (!axis.isConvolved()) {
            cut.cutsInput = axis.input.count > 1;

            cutBatch(axis, cut.outputs);
            continue;
        }
        const Interval taken = termsTaken(problem, axis, outputs);
        cut.input = axis.input;
        cut.firstTerm = taken.low;
        axis.input = Line::over(cut.outputs.plus(taken.size() - outputs), axis.input.stride, taken.low);
        axis.output = Line::over(cut.outputs, 0, axis.output.first);
        axis.grid = 0;
    }
    packArray(problem, fusion::inputArray, spec.applied);
    if (!settings.pieceSharesFilter) {
        packArray(problem, fusion::filterArray, spec.prepared);
    }
}

void packArray(fusion::Problem& problem, fusion::Array array, VariableLayout& layout) {
    for (std::size_t own = 0; own < layout.shape.size(); ++own) {
        const Axis& axis = problem.axes[layout.problemAxes[own]];
        layout.shape[own] =
            axis.channel == fusion::Channel::None ? (axis.*array.line).count : layout.shape[own];
    }
    layout.strides = packedStrides(layout.shape, layout.strides);
    layout.fillsView = false;
    for (std::size_t own = 0; own < layout.shape.size(); ++own) {
        (problem.axes[layout.problemAxes[own]].*array.line).stride = layout.strides[own];
    }
}

void enterPiece(Tracer& tracer, const CheckedSpec& spec, const Settings& settings, fusion::Array array) {
    tracer.isPiece = settings.piece.has_value();
    const bool isInput = array.line == &Axis::input;
    for (const auto& [a, outputs, corner, whole, input, firstTerm, cutsInput] : spec.pieceAxes) {
        const int label = spec.job.problem.axes[a].label;
        if (input && isInput) {
            const Boundary boundary = input->period > 0 ? Boundary::Wrap : input->boundary;
            tracer.cuts[label] = {corner, input->extent(), firstTerm - input->first, boundary};
        } else if (!isInput || cutsInput) {
            tracer.cuts[label] = {corner, whole};
        }
    }
}

std::vector<Expr> inputShiftsOf(const CheckedSpec& spec) {
    std::vector<Expr> shifts(spec.pieceAxes.empty() ? 0 : spec.job.problem.axes.back().label + 1, 0);
    for (const PieceAxis& cut : spec.pieceAxes) {
        if (cut.input) {
            shifts[spec.job.problem.axes[cut.axis].label] = cut.input->first - cut.firstTerm;
        }
    }
    return shifts;
}

} // namespace gpuconv
