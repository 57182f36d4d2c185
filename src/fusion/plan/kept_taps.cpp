#include "fusion/plan/kept_taps.hpp"

#include <algorithm>
#include <numeric>

namespace gpuconv::fusion {

Lattice::Lattice(const Line& line, Interval held)
    : spacing(line.flips ? std::gcd(line.spacing, 2 * line.first) : line.spacing) {
    const Interval terms = multiplesIn(held + -line.first, spacing);
    first = line.first + terms.low * spacing;
    count = std::max<std::int64_t>(terms.size(), 1);
}

AxisMap Lattice::mapOnto(const Line& line) const {
    AxisMap map{.length = count, .ahead = count, .shift = first, .line = line, .scale = spacing};
    const bool fallsOnElements = spacing == line.spacing && (first - line.first) % spacing == 0;
    if (fallsOnElements && !line.flips && line.period % spacing == 0) {
        map.line = line.unspaced();
        map.shift = line.first + (first - line.first) / spacing;
        map.scale = 1;
    }
    return map;
}

KeptTaps::KeptTaps(Problem given, Method method, std::int64_t start)
    : problem(std::move(given)), byteOffset(start) {
    const Type type = problem.hasRealTaps ? realOf(problem.type) : problem.type;
    problem.filter = {type, problem.filter.isMatrix};
    std::vector<Axis*> innermostFirst;
    for (Axis& axis : problem.axes) {
        if (axis.isConvolved()) {
            innermostFirst.push_back(&axis);
        }
    }
    std::ranges::sort(innermostFirst, std::greater(), &Axis::ordinal);

    const std::int64_t perVector = 16 / sizeOf(type);
    const bool isSeparable = problem.isSeparable();
    std::int64_t dense = 1;
    std::int64_t inFactors = 0;
    for (Axis* axis : innermostFirst) {
        const Line old = axis->filter;
        const bool takesPeriod =
            method == Method::Direct && old.period > 0 && !problem.preparesInput && !isSeparable;
        const Lattice terms(old, takesPeriod ? hull(old.support, {-(old.period / 2), old.period / 2})
                                             : old.support);
        Line& line = axis->filter = Line::plain(terms.count, 0, terms.first).spacedBy(terms.spacing);
        line.flips = old.flips;
        line.period = old.period;
        if (old.factorStart) {
            line.stride = 1;
            line.factorStart = std::exchange(inFactors, inFactors + roundUp(terms.count, perVector));
        } else {
            line.stride = terms.count > 1 ? dense : 0;
            dense = cappedProduct(dense, terms.count);
        }
    }
    filterElements = roundUp(std::max(dense, inFactors), perVector);
    entryBytes = cappedProduct(problem.filtersPerEntry(), filterElements) * sizeOf(type);
    problem = laidOver(problem);
}

Problem KeptTaps::laidOver(Problem other) const {
    other.filter = problem.filter;
    for (Axis& axis : other.axes) {
        const int own = axis.isConvolved() ? problem.axisWithOrdinal(axis.ordinal) : -1;
        axis.filter = own >= 0             ? problem.axes[own].filter
                      : axis.isConvolved() ? Line()
                                           : Line::plain(axis.filter.count,
                                                         cappedProduct(axis.spectrumStride, filterElements));
    }
    return other;
}

} // namespace gpuconv::fusion
