#include "fusion/codegen/memory/line_access.hpp"

#include "support/integers.hpp"

namespace gpuconv::fusion {
namespace {

/// The period of `n` terms that a `Wrap`, `Reflect` or `Mirror` boundary extends.
std::int64_t cycleOf(Boundary boundary, std::int64_t n) {
    return boundary == Boundary::Wrap ? n : boundary == Boundary::Reflect ? 2 * n : 2 * n - 2;
}

/// The other place with the same term as `place`, within one cycle of a `Reflect` or `Mirror` boundary.
Position reflectionOf(const Position& place, Boundary boundary, std::int64_t n) {
    return -place + (boundary == Boundary::Reflect ? 2 * n - 1 : 2 * n - 2);
}

/// Which of the terms 0 to `n` - 1 a boundary repeats at index `e`. `Zero` and `Constant` repeat none, and
/// give `e` itself.
Position repeated(const Position& e, Boundary boundary, std::int64_t n) {
    ir::Builder& builder = *e.value.builder;
    switch (boundary) {
        case Boundary::Zero:
        case Boundary::Constant: return e;
        case Boundary::Nearest:
            return select(e.isBelow(0), constantPosition(builder, 0),
                          select(e.isBelow(n), e, constantPosition(builder, n - 1)));
        default: {
            const Position place = e.modulo(cycleOf(boundary, n));
            return select(place.isBelow(n), place, reflectionOf(place, boundary, n));
        }
    }
}

} // namespace

UnspacedIndex unspacedIndexOf(const Line& line, const Position& t, ir::Value isFlipped) {
    const Position oriented = line.flips ? select(isFlipped, -t, t) : t;
    if (line.spacing == 1) {
        return {line, oriented, t.value.builder->boolean(true)};
    }
    const Position fromFirst = oriented + -line.first;
    const Position place = fromFirst / line.spacing;
    return {line.unspaced(), place + line.first, equal(place.value * line.spacing, fromFirst.value)};
}

Term termOf(const Line& line, const Position& t) {
    ir::Builder& builder = *t.value.builder;
    const Position e = t.given(line.support) + -line.first;
    const Interval terms{0, line.terms() - 1};

    Term term{builder.integer(0), t.isWithin(line.support), builder.boolean(true), builder.boolean(false)};
    if (line.boundary == Boundary::Zero) {
        term.exists = both(term.exists, e.isWithin(terms));
    } else if (line.boundary == Boundary::Constant) {
        term.isStored = e.isWithin(terms);
    }
    if (term.exists.is(0) || term.isStored.is(0)) {
        return term;
    }

    const Position place = repeated(e, line.boundary, line.terms()).given(terms);
    if (line.oddSide != 0) {
        const Position fromMiddle = place + (1 - line.count);
        term.element = select(fromMiddle.isBelow(0), -fromMiddle, fromMiddle).value;
        term.isOddSide = (fromMiddle * line.oddSide).isAtLeast(1);
    } else {
        term.element = (place + line.rotation).modulo(line.count).value;
    }
    return term;
}

bool sumsTerms(const Line& line) {
    return line.period > 0 &&
           (line.folding != Boundary::Wrap || line.variablePeriod || line.support.size() > line.period);
}

void forEachFolded(const Line& line, const Position& t,
                   const std::function<void(const Position&, ir::Value)>& visit) {
    ir::Builder& builder = *t.value.builder;
    const ir::Value always = builder.boolean(true);
    const std::int64_t n = line.period;
    if (n == 0) {
        visit(t, always);
        return;
    }

    if (line.folding == Boundary::Nearest) {
        const Interval all = hull(line.support, {0, n - 1});
        const Position from = select(t.isBelow(1), constantPosition(builder, all.low), t);
        const Position to = select(t.isBelow(n - 1), t, constantPosition(builder, all.high));
        builder.repeat(to.value - from.value + 1, all.size(),
                       [&](ir::Value turn) { visit({from.value + turn, all}, always); });
        return;
    }

    const std::int64_t cycle = cycleOf(line.folding, n);
    const std::int64_t cycles = std::max<std::int64_t>(ceilDivide(line.support.size(), cycle), 1);
    const std::int64_t images = line.folding == Boundary::Wrap ? 1 : 2;
    builder.repeat(cycles * images, [&](ir::Value turn) {
        const ir::Value isOwn = turn % images < 1;
        const Position place = select(isOwn, t, reflectionOf(t, line.folding, n));
        const Position first = (place + -line.support.low).modulo(cycle) + line.support.low;
        visit(first + Position{turn / images, {0, cycles - 1}} * cycle,
              line.folding == Boundary::Mirror ? either(isOwn, t.isWithin({1, n - 2})) : always);
    });
}

} // namespace gpuconv::fusion
