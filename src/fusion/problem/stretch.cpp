#include "fusion/problem/stretch.hpp"

#include "support/integers.hpp"

namespace gpuconv::fusion {
namespace {

/// The longest stretch that starts at term `t`. Its `element` is still an index among the stored terms, which
/// `inStoredOrder` turns into an element.
Stretch extendedFrom(const Line& line, std::int64_t t) {
    const std::int64_t n = line.terms();
    const std::int64_t e = t - line.first;
    const auto lasting = [&](std::int64_t count) { return Interval{t, t + count - 1}; };

    if (line.boundary == Boundary::Reflect || line.boundary == Boundary::Mirror) {
        const std::int64_t skipped = line.boundary == Boundary::Mirror ? 1 : 0;
        const std::int64_t cycle = 2 * (n - skipped);
        const std::int64_t place = modulo(e, cycle);
        return place < n ? Stretch{lasting(n - place), place}
                         : Stretch{lasting(cycle - place), cycle - place - 1 + skipped, -1};
    }
    if (line.boundary == Boundary::Wrap || (e >= 0 && e < n)) {
        return {lasting(n - modulo(e, n)), modulo(e, n)};
    }
    return {.terms = e < 0 ? lasting(-e) : Interval{t, Interval::everything().high},
            .element = e < 0 ? 0 : n - 1,
            .step = 0,
            .isConstant = line.boundary == Boundary::Constant};
}

/// Applies a line's `oddSide` or `rotation` to a stretch, which may shorten it. Only a filter has those, and
/// a filter has no boundary, so the given stretch then has a step of 1.
Stretch inStoredOrder(const Line& line, Stretch stretch) {
    const std::int64_t middle = line.count - 1;
    const auto limit = [&](std::int64_t count) {
        stretch.terms.high = std::min(stretch.terms.high, stretch.terms.low + count - 1);
    };
    if (line.oddSide != 0 && stretch.element < middle) {
        stretch = {stretch.terms, middle - stretch.element, -1, true};
        limit(stretch.element);
    } else if (line.oddSide != 0) {
        stretch.element -= middle;
    } else if (line.rotation != 0) {
        stretch.element = (stretch.element + line.rotation) % line.count;
        limit(line.count - stretch.element);
    }
    return stretch;
}

} // namespace

Interval Stretch::elements() const {
    const std::int64_t last = element + step * (terms.size() - 1);
    return terms.isEmpty() || isConstant ? Interval{0, -1}
                                         : Interval{std::min(element, last), std::max(element, last)};
}

Stretch Stretch::from(Interval slab) const {
    const Interval common = intersection(elements(), slab);
    Stretch part = *this;
    if (common.isEmpty()) {
        part.terms = {0, -1};
    } else if (step != 0) {
        part.element = step > 0 ? common.low : common.high;
        part.terms = Interval{0, common.size() - 1} + (terms.low + (part.element - element) * step);
    }
    return part;
}

void forEachStretch(const Line& line, Interval terms, const std::function<void(const Stretch&)>& visit) {
    const Interval held =
        line.boundary == Boundary::Zero ? intersection(line.support, line.stored()) : line.support;
    const auto addImage = [&](std::int64_t shift) {
        const Interval wanted = intersection(held, terms + -shift);
        for (std::int64_t t = wanted.low; t <= wanted.high;) {
            Stretch stretch = inStoredOrder(line, extendedFrom(line, t));
            stretch.terms = intersection(stretch.terms, wanted);
            t = stretch.terms.high + 1;
            stretch.terms = stretch.terms + shift;
            visit(stretch);
        }
    };

    if (line.period == 0 || held.isEmpty()) {
        addImage(0);
        return;
    }
    const Interval shifts = terms - held;
    for (std::int64_t shift = shifts.low + modulo(-shifts.low, line.period); shift <= shifts.high;
         shift += line.period) {
        addImage(shift);
    }
}

} // namespace gpuconv::fusion
