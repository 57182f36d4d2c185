#include "fusion/codegen/summation.hpp"

#include "fusion/codegen/accumulator.hpp"

#include <numeric>

namespace gpuconv::fusion {

namespace {

/// The first term of an output that meets a sample, where the numerator of term 0 is `base`.
Position firstTermOf(const SumAxis& axis, const Position& base) {
    const std::int64_t period = axis.termsPerSample();
    const std::int64_t common = axis.divisor / period;
    const std::int64_t step = modulo(-inverseModulo(axis.perTerm / common, period), period);
    return {base.value / common % period * step % period, {0, period - 1}};
}

std::int64_t turnsOf(const SumAxis& axis) {
    return ceilDivide(axis.terms, axis.termsPerSample());
}

} // namespace

Summation::Output Summation::outputAt(const ThreadCoord& coord) const {
    Output output{coord.positions(), context_.builder.boolean(true)};
    const ArrayPlaces places(context_, context_.pass.sink);
    for (int a = 0; a < std::ssize(sum_.axes); ++a) {
        if (const SumAxis& axis = sum_.axes[a]; axis.isConvolved) {
            const auto [t, exists] = places.termAlong(a, coord, 0);
            output.exists = both(output.exists, both(exists, t.isWithin(axis.outputs)));
            output.positions[a] = t.given(axis.outputs) + -axis.outputs.low;
        }
    }
    return output;
}

void Summation::forEachTerm(std::span<const SumAxis> axes, const Output& output, std::int64_t unrolled,
                            Term term, const Visit& visit) const {
    const std::size_t a = term.sample.size();
    if (a == axes.size()) {
        visit(term);
        return;
    }
    const SumAxis& axis = axes[a];
    const Position base = output.positions[a] * axis.perOutput + axis.start;
    const Position first = firstTermOf(axis, base);
    const auto visitTurn = [&](const Position& turn) {
        const Position j = first + turn * axis.termsPerSample();
        const Position place = base + j.given({0, axis.terms - 1}) * axis.perTerm;
        const std::int64_t common = axis.divisor / axis.termsPerSample();
        Term next = term;
        next.exists = both(term.exists, both(j.isBelow(axis.terms), base.value % common < 1));
        next.sample.push_back(place / axis.divisor);
        next.tap.push_back(axis.isConvolved || axis.isSummed ? j.given({0, axis.terms - 1})
                                                             : output.positions[a]);
        forEachTerm(axes, output, unrolled, std::move(next), visit);
    };

    std::int64_t inner = 1;
    for (const SumAxis& later : axes.subspan(a + 1)) {
        inner = cappedProduct(inner, turnsOf(later));
    }
    const std::int64_t turns = ceilDivide(turnsOf(axis), std::max<std::int64_t>(unrolled / inner, 1));
    const std::int64_t perTurn = ceilDivide(turnsOf(axis), turns);
    context_.builder.repeat(turns, [&](ir::Value turn) {
        for (std::int64_t inTurn = 0; inTurn < perTurn; ++inTurn) {
            visitTurn(Position{turn, {0, turns - 1}} * perTurn + inTurn);
        }
    });
}

ArrayAccess::Loaded Summation::loadTap(const ArrayView& taps, const ThreadCoord& coord,
                                       const Term& term) const {
    ArrayAccess::Loaded tap = ArrayAccess(context_, taps).loadTerm(coord.at(term.tap), term.exists);
    if (sum_.ignoresZeroTaps) {
        const ir::Value zero = context_.constant(0).re;
        tap.isPresent =
            both(tap.isPresent, negation(both(equal(tap.value.re, zero), equal(tap.value.im, zero))));
    }
    return tap;
}

fft::Complex Summation::of(const ThreadCoord& coord, const Output& output, Speed speed) const {
    constexpr double mostUncompensated = 128;
    const fft::Complex zero = context_.constant(0);
    Accumulator total(context_.builder, context_.scalar(),
                      sum_.products() > mostUncompensated ? Accumulator::Kind::Compensated
                                                          : Accumulator::Kind::Plain);
    forEachTerm(sum_.axes, output, speed == Speed::Fast ? 9 : 1, {.exists = output.exists},
                [&](const Term& term) {
                    auto [sample, hasSample] =
                        ArrayAccess(context_, sum_.samples).loadTerm(coord.at(term.sample), term.exists);
                    auto [tap, hasTap] = loadTap(sum_.taps, coord, term);
                    if (sum_.isReal) {
                        sample.im = tap.im = zero.im;
                    }
                    total.add(select(both(hasSample, hasTap), sample * tap, zero));
                });
    return context_.scaled(total.read(), sum_.scale, sum_.callScales);
}

ir::Value Summation::hasOddTap(const ThreadCoord& coord, const Output& output) const {
    ir::Builder& builder = context_.builder;
    const ir::Value found = builder.variable(builder.boolean(false));
    std::vector<int> factors = sum_.taps.factorAxes();
    factors.resize(std::max<std::size_t>(factors.size(), 1), -1);
    for (const int factor : factors) {
        std::vector<SumAxis> axes = sum_.axes;
        for (int a = 0; a < std::ssize(axes); ++a) {
            axes[a].terms = axes[a].isConvolved && factor >= 0 && a != factor ? 1 : axes[a].terms;
            axes[a].divisor = 1;
        }
        const ArrayView taps = sum_.taps.factorAlong(factor);
        forEachTerm(axes, output, 1, {.exists = output.exists}, [&](const Term& term) {
            const auto [tap, isPresent] = loadTap(taps, coord, term);
            const ir::Value isOdd = negation(both(isPresent, isFinite(tap.re + tap.im)));
            builder.assign(found, either(builder.read(found), both(term.exists, isOdd)));
        });
    }
    return builder.read(found);
}

fft::Complex markedTap(PassContext& context, const ThreadCoord& coord) {
    const auto [tap, isPresent] =
        ArrayAccess(context, context.pass.source).loadTerm(coord, context.builder.boolean(true));
    const ir::Value unmarked = select(isMinusZero(tap.re), context.constant(0).re, tap.re);
    return {select(isPresent, unmarked, minusZero(context.builder, context.scalar())), tap.im};
}

} // namespace gpuconv::fusion
