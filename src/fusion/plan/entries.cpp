#include "fusion/plan/entries.hpp"

namespace gpuconv::fusion {
namespace {

/// Groups ascending numbers into ranges of consecutive ones: 1 2 3 7 gives [1, 3] and [7, 7].
std::vector<Interval> intervalsOf(const std::vector<int>& ascending) {
    std::vector<Interval> intervals;
    for (const int number : ascending) {
        if (intervals.empty() || intervals.back().high + 1 < number) {
            intervals.push_back({number, number});
        }
        intervals.back().high = number;
    }
    return intervals;
}

ir::Value isAmong(ir::Value number, const std::vector<int>& ascending) {
    ir::Value found = number.builder->boolean(false);
    for (const Interval& interval : intervalsOf(ascending)) {
        found = either(found, both(number >= interval.low, number < interval.high + 1));
    }
    return found;
}

} // namespace

Entry Entries::at(ir::Value row, ir::Value column) const {
    ir::Builder& builder = *row.builder;
    if (mix.form == Matrix::Full) {
        const ir::Value number = row * mix.columns + column;
        return {row, column, number, builder.boolean(false), isPresent(number)};
    }

    // Row r of the triangle starts with column r, after r (2C + 1 - r) / 2 entries.
    const ir::Value isBelow = column < row;
    const ir::Value r = select(isBelow, column, row);
    const ir::Value number = r * (-r + (2 * mix.rows - 1)) / 2 + select(isBelow, row, column);
    return {number, builder.integer(0), number, both(isBelow, builder.boolean(mix.form == Matrix::Hermitian)),
            isPresent(number)};
}

ir::Value Entries::isPresent(ir::Value number) const {
    return negation(isAmong(number, mix.absent));
}

ir::Value Entries::rankOf(ir::Value number) const {
    ir::Builder& builder = *number.builder;
    ir::Value rank = number;
    for (const Interval& interval : intervalsOf(mix.absent)) {
        rank = rank + select(number < interval.low, builder.integer(0), builder.integer(-interval.size()));
    }
    return rank;
}

ir::Value Entries::isOdd(ir::Value number, int axis) const {
    return isAmong(number, odd[axis]);
}

} // namespace gpuconv::fusion
