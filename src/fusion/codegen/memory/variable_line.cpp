#include "fusion/codegen/memory/variable_line.hpp"

#include "ir/functions.hpp"

#include <numbers>

namespace gpuconv::fusion {

namespace {

/// The period of `n` terms that a `Wrap`, `Reflect` or `Mirror` boundary extends. A mirror of one term
/// repeats it.
ir::Value variableCycleOf(Boundary boundary, ir::Value n) {
    const ir::Value cycle = boundary == Boundary::Wrap      ? n
                            : boundary == Boundary::Reflect ? n * 2
                                                            : n * 2 + -2;
    return select(cycle < 1, n.builder->integer(1), cycle);
}

ir::Value variableReflectionOf(ir::Value place, Boundary boundary, ir::Value n) {
    return n * 2 - place + (boundary == Boundary::Reflect ? -1 : -2);
}

/// `a` modulo `cycle`, from 0 on even if `a` is negative.
ir::Value wrappedInto(ir::Value a, ir::Value cycle) {
    const ir::Value isNegative = a < 0;
    const ir::Value rest = select(isNegative, -a + -1, a) % cycle;
    return select(isNegative, cycle - rest + -1, rest);
}

/// Which of `n` elements a boundary repeats at index `e`. Only the threads beyond the ends divide.
ir::Value repeatedElement(const Line& line, ir::Value e, ir::Value n, ir::Value isInside, ir::Value exists) {
    ir::Builder& builder = *e.builder;
    const ir::Range elements{0, static_cast<double>(line.count - 1)};
    const ir::Value zero = builder.integer(0);
    if (line.boundary == Boundary::Nearest) {
        return builder.within(select(isInside, e, select(e < 0, zero, n + -1)), elements);
    }

    const ir::Value element = builder.variable(builder.within(select(isInside, e, zero), elements));
    builder.when(both(exists, negation(isInside)), [&] {
        const ir::Value place = wrappedInto(e, variableCycleOf(line.boundary, n));
        builder.assign(element,
                       builder.within(select(place < n, place, variableReflectionOf(place, line.boundary, n)),
                                      elements));
    });
    return builder.read(element);
}

} // namespace

ir::Value isWithinCall(KernelBuilder& kernel, const Line& line, const Position& t, std::int64_t overhang) {
    // The call's end implies that of the bound, which then matters only if it rules the term out for all
    // calls.
    const ir::Value atBound = t.isWithin(line.support);
    const bool isImplied = !atBound.is(0) && line.support.high >= line.first + line.count - 1 + overhang;
    return both(isImplied ? t.isAtLeast(line.support.low) : atBound,
                t.value < kernel.endOf(line.extent()) + (line.first + overhang));
}

Term variableTermOf(KernelBuilder& kernel, const Line& line, const Position& t) {
    ir::Builder& builder = kernel.builder;
    const ir::Value n = kernel.endOf(line.extent());
    const Position e = t + -line.first;
    const ir::Value isInside = both(e.isAtLeast(0), e.value < n);
    Term term{e.value, t.isWithin(line.support), builder.boolean(true), builder.boolean(false)};
    if (line.overhang || line.boundary == Boundary::Zero) {
        term.exists = isWithinCall(kernel, line, t,
                                   line.boundary == Boundary::Zero
                                       ? std::min<std::int64_t>(line.overhang.value_or(0), 0)
                                       : line.overhang.value_or(0));
    }

    if (line.boundary == Boundary::Zero) {
        term.exists = both(term.exists, e.isAtLeast(0));
    } else if (line.boundary == Boundary::Constant) {
        term.isStored = isInside;
    } else if (!term.exists.is(0)) {
        term.element =
            line.count == 1 ? builder.integer(0) : repeatedElement(line, e.value, n, isInside, term.exists);
    }
    return term;
}

void forEachVariablyFolded(KernelBuilder& kernel, const Line& line, const Position& t,
                           const std::function<void(const Position&, ir::Value)>& visit) {
    ir::Builder& builder = kernel.builder;
    const ir::Value always = builder.boolean(true);
    const ir::Value n = kernel.endOf(line.variablePeriod.value_or(Extent{line.period}));
    const ir::Value terms = kernel.endOf(line.extent());
    const Interval all = hull(line.support, {0, line.period - 1});
    if (line.folding == Boundary::Nearest) {
        const ir::Value from = select(t.isBelow(1), builder.integer(all.low), t.value);
        const ir::Value end = select(t.value < n + -1, t.value + 1, terms + line.first);
        const ir::Value count = select(from < end, end - from, builder.integer(0));
        builder.repeat(builder.within(count, {0, static_cast<double>(all.size())}), all.size(),
                       [&](ir::Value turn) { visit({from + turn, all}, always); });
        return;
    }

    // The last turns may pass the end of the line by up to a cycle.
    const Interval reached{all.low, all.high + 2 * line.period};
    const ir::Value cycle = variableCycleOf(line.folding, n);
    const std::int64_t images = line.folding == Boundary::Wrap ? 1 : 2;
    const ir::Value cycles =
        builder.within((terms + cycle + -1) / cycle, {0, static_cast<double>(line.count + 1)});
    builder.repeat(cycles * images, (line.count + 1) * images, [&](ir::Value turn) {
        const ir::Value isOwn = turn % images < 1;
        const ir::Value place = select(isOwn, t.value, variableReflectionOf(t.value, line.folding, n));
        const ir::Value index = wrappedInto(place + -line.first, cycle) + line.first + turn / images * cycle;
        const ir::Value isInner = both(t.isAtLeast(1), t.value < n + -1);
        visit({builder.within(index, {static_cast<double>(reached.low), static_cast<double>(reached.high)}),
               reached},
              line.folding == Boundary::Mirror ? either(isOwn, isInner) : always);
    });
}

/// The phase is pi t^2 / n. Integers take it to the nearest quarter turn exactly, which leaves a small angle,
/// so that the rounding of its one division costs no accuracy.
fft::Complex variableChirpAt(KernelBuilder& kernel, const Chirp& chirp, const Position& t,
                             ir::Scalar scalar) {
    ir::Builder& builder = kernel.builder;
    const ir::Value n = kernel.number(chirp.number.value_or(0));
    const ir::Value magnitude = select(t.isBelow(0), -t.value, t.value);
    const auto longest = static_cast<double>(chirp.length);
    const ir::Value index =
        builder.within(select(magnitude < n, magnitude, builder.integer(0)), {0, longest});
    const ir::Value twice = index * index * 2;
    const ir::Value quarters = (twice + n / 2) / n;
    const ir::Value rest = builder.within(twice - quarters * n, {-longest, longest});
    const ir::Value angle =
        convert(rest, scalar) / convert(n, scalar) * builder.real(-std::numbers::pi / 2, scalar);
    const ir::Value quadrant = builder.within(quarters % 4, {0, 3});

    const fft::Complex near{cosine(angle), sine(angle)};
    const fft::Complex turned = select(quadrant % 2 < 1, near, fft::Complex{near.im, -near.re});
    return select(quadrant < 2, turned, -turned);
}

} // namespace gpuconv::fusion
