#include "fusion/codegen/site.hpp"

namespace gpuconv::fusion {
namespace {

/// Splits `counter` into the digits of `order`, fastest first, and sums digit times weight. Digits whose
/// weights run on from each other are never separated.
ir::Value weightedSum(ir::Value counter, const std::vector<int>& order, const Site::Weights& radixOf,
                      const Site::Weights& weightOf) {
    ir::Value sum = counter.builder->integer(0);
    std::int64_t below = 1;
    for (auto next = order.begin(); next != order.end();) {
        const std::int64_t weight = weightOf(*next);
        std::int64_t radix = 1;
        for (; next != order.end() && weightOf(*next) == weight * radix; ++next) {
            radix *= radixOf(*next);
        }
        if (weight != 0) {
            sum = sum + (next == order.end() ? counter / below : counter / below % radix) * weight;
        }
        below *= radix;
    }
    return sum;
}

} // namespace

Site Site::inTurn(ir::Value turn) const {
    Site site = *this;
    site.turn_ = turn;
    return site;
}

Site Site::inChannels(int input, int output) const {
    Site site = *this;
    site.input_ = input;
    site.output_ = output;
    return site;
}

ir::Value Site::sumInTile(const Weights& weights, std::int64_t k) const {
    const auto width = [&](int digit) { return pass_.digits[digit].width; };
    const std::int64_t channels = (input_ > 0 ? input_ * weights(pass_.inputDigit) : 0) +
                                  (output_ > 0 ? output_ * weights(pass_.outputDigit) : 0);
    return weightedSum(butterfly_, stage_.lanes, width, weights) + (k * weights(stage_.digit) + channels);
}

ir::Value Site::sum(const Weights& weights, std::int64_t k) const {
    const auto turns = [&](int digit) { return pass_.digits[digit].turns; };
    const auto tiles = [&](int digit) { return pass_.digits[digit].tiles(); };
    const auto perTurn = [&](int digit) { return weights(digit) * pass_.digits[digit].width; };
    const auto perGroup = [&](int digit) { return perTurn(digit) * turns(digit); };
    ir::Value corner = weightedSum(group_, pass_.groupOrder, tiles, perGroup);
    if (const std::optional<int> d = pass_.itemDigit()) {
        corner = corner + firstItem_ * (pass_.digits[*d].extent.unit * weights(*d));
    }
    return corner + sumInTile(weights, k) + weightedSum(turn_, pass_.loopOrder, turns, perTurn);
}

Position Site::position(int axis, std::int64_t k) const {
    return along(axis, k, &Digit::weight);
}

Position Site::frequency(int axis, std::int64_t k) const {
    return along(axis, k, &Digit::frequencyWeight);
}

Position Site::along(int axis, std::int64_t k, std::int64_t Digit::* weightOf) const {
    const auto weight = [&](int digit) {
        return pass_.digits[digit].axis == axis ? pass_.digits[digit].*weightOf : 0;
    };
    const std::int64_t low = k * weight(stage_.digit);
    std::int64_t high = low;
    for (int digit = 0; digit < std::ssize(pass_.digits); ++digit) {
        high += digit == stage_.digit ? 0 : (pass_.digits[digit].extent.bound - 1) * weight(digit);
    }
    return {sum(weight, k), {low, high}};
}

ir::Value Site::twiddleOffset() const {
    const int axis = pass_.digits[stage_.digit].axis;
    return sum(
        [&](int d) { return d > stage_.digit && pass_.digits[d].axis == axis ? pass_.digits[d].weight : 0; },
        0);
}

ir::Value Site::isOnGrid() const {
    ir::Value onGrid = builder().boolean(true);
    for (const int ragged : pass_.groupOrder) {
        if (const Digit& digit = pass_.digits[ragged];
            digit.extent.bound % digit.width != 0 && !digit.extent.isVariable()) {
            onGrid = both(onGrid, sum([&](int d) { return d == ragged ? 1 : 0; }, 0) < digit.extent.bound);
        }
    }
    if (pass_.runTurns() > 1) {
        const int axis = pass_.digits[pass_.loopOrder.front()].axis;
        onGrid = both(onGrid, position(axis, 0).isBelow(pass_.runView()->axes[axis].length));
    }
    return onGrid;
}

} // namespace gpuconv::fusion
