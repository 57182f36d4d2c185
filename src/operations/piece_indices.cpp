#include "operations/tracer.hpp"

namespace gpuconv {

/// The members of `Tracer` that let the operations of a piece see the whole problem.

fusion::Extent Sample::State::wholeExtentAlong(int axis) const {
    return cuts.contains(axis) ? cuts.at(axis).whole
           : axis == cutAxis   ? fusion::Extent{part.whole}
                               : extentAlong(axis);
}

Expr Sample::State::cornerAlong(int axis) const {
    return countOf(cuts.contains(axis) ? cuts.at(axis).corner : fusion::Extent{0});
}

Expr Sample::State::termAlong(int axis) const {
    return indexAlong(axis) + cornerAlong(axis) + cuts.at(axis).lead;
}

Expr Sample::State::wholeIndexAlong(int axis) const {
    if (!cuts.contains(axis)) {
        return axis == cutAxis ? indexAlong(axis) + part.own.low : indexAlong(axis);
    }
    const std::optional<Boundary> boundary = cuts.at(axis).boundary;
    Expr term = termAlong(axis);
    if (!boundary) {
        return term;
    }
    const Expr n = countOf(cuts.at(axis).whole);
    if (boundary != Boundary::Wrap && boundary != Boundary::Reflect && boundary != Boundary::Mirror) {
        return min(max(term, 0), n - 1);
    }
    const int unrepeated = boundary == Boundary::Mirror ? 2 : 1;
    const Expr cycle = max(boundary == Boundary::Wrap ? n : 2 * (n + 1 - unrepeated), 1);
    const Expr rest = moduloOf(select(term < 0, -1 - term, term), cycle);
    const Expr place = select(term < 0, cycle - 1 - rest, rest);
    return select(place < n, place, 2 * n - unrepeated - place);
}

void Sample::State::fillBeyondEnds() {
    // The host has written zeros there. Beyond a corner, zero wins over the constant.
    for (const Boundary boundary : {Boundary::Constant, Boundary::Zero}) {
        for (const auto& [axis, cut] : cuts) {
            if (cut.boundary == boundary && (hasRun || boundary == Boundary::Constant)) {
                const std::complex<double> fill = boundary == Boundary::Zero ? 0 : job.problem.input.constant;
                const Expr isInside = termAlong(axis) > -1 && termAlong(axis) < countOf(cut.whole);
                current = select(isInside, current,
                                 converted(fill.imag() == 0 ? Expr(fill.real()) : Expr(fill), precision(),
                                           "the constant"));
                hasRun = true;
            }
        }
    }
}

} // namespace gpuconv
