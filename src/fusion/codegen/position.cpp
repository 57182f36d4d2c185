#include "fusion/codegen/position.hpp"

#include "support/integers.hpp"

namespace gpuconv::fusion {

ir::Value Position::isBelow(std::int64_t bound) const {
    const bool isKnown = bounds.high < bound || bounds.low >= bound;
    return isKnown ? value.builder->boolean(bounds.high < bound) : value < bound;
}

ir::Value Position::isAtLeast(std::int64_t bound) const {
    const bool isKnown = bounds.high < bound || bounds.low >= bound;
    return isKnown ? value.builder->boolean(bounds.low >= bound) : value >= bound;
}

ir::Value Position::isWithin(Interval interval) const {
    return interval.isEmpty() ? value.builder->boolean(false)
                              : both(isAtLeast(interval.low), isBelow(interval.high + 1));
}

Position Position::operator*(std::int64_t factor) const {
    const Interval scaled{bounds.low * std::abs(factor), bounds.high * std::abs(factor)};
    return {value * factor, factor < 0 ? -scaled : scaled};
}

Position Position::operator/(std::int64_t divisor) const {
    const std::int64_t lift = std::max<std::int64_t>(ceilingOf(-bounds.low, divisor), 0);
    return {(value + lift * divisor) / divisor + -lift,
            {floorOf(bounds.low, divisor), floorOf(bounds.high, divisor)}};
}

Position Position::modulo(std::int64_t period) const {
    const Position raised = *this + (gpuconv::modulo(bounds.low, period) - bounds.low);
    if (raised.bounds.high >= 3 * period) {
        return {raised.value % period, {0, period - 1}};
    }
    // Within a few periods, selections are cheaper than a division.
    Position reduced = raised;
    for (std::int64_t turn = 1; turn * period <= raised.bounds.high; ++turn) {
        reduced = select(raised.isBelow(turn * period), reduced, raised + -turn * period);
    }
    return reduced.given({0, period - 1});
}

Position constantPosition(ir::Builder& builder, std::int64_t value) {
    return {builder.integer(value), {value, value}};
}

Position select(ir::Value condition, const Position& ifTrue, const Position& ifFalse) {
    if (condition.isConstant()) {
        return condition.is(1) ? ifTrue : ifFalse;
    }
    return {select(condition, ifTrue.value, ifFalse.value), hull(ifTrue.bounds, ifFalse.bounds)};
}

} // namespace gpuconv::fusion
