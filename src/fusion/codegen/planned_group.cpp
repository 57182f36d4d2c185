#include "fusion/codegen/planned_group.hpp"

#include <algorithm>
#include <bit>

namespace gpuconv::fusion {

namespace {

ir::Value countOf(KernelBuilder& kernel, const GroupCount::Digit& digit) {
    return (kernel.countInLaunch(digit.extent) + (digit.step - 1)) / digit.step;
}

ir::Value asIndex(ir::Value value, std::int64_t bound) {
    return value.builder->within(value, {0, static_cast<double>(bound - 1)});
}

/// Finds the item that a slot of a packed ragged batch belongs to, by bisection, and the tile within it.
class SlotSearch {
public:
    SlotSearch(KernelBuilder& kernel, const GroupCount::Digit& tiles, const GroupCount::Digit& items)
        : kernel_(kernel), tiles_(tiles), mostItems_(items.planned),
          items_(kernel.countInLaunch(items.extent)) {}

    ir::Value slots() const { return firstSlotOf(items_, kernel_.number(itemStartNumber)); }

    /// Gives the item and the tile.
    std::pair<ir::Value, ir::Value> find(ir::Value slot) const {
        ir::Builder& builder = kernel_.builder;
        ir::Value item = builder.integer(0);
        ir::Value first = builder.integer(0);
        for (auto step = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(mostItems_ - 1)); step > 0;
             step /= 2) {
            const ir::Value later = item + step;
            const ir::Value exists = later < items_;
            const ir::Value start = firstSlotOf(later, kernel_.startOfItem(later, exists));
            const ir::Value isBefore = both(exists, start <= slot);
            item = select(isBefore, later, item);
            first = select(isBefore, start, first);
        }
        return {asIndex(item, mostItems_), slot - first};
    }

private:
    ir::Value firstSlotOf(ir::Value item, ir::Value start) const {
        const ir::Value positions = start + item * tiles_.extent.extra;
        return item + select(positions < 0, item * 0, positions) / tiles_.hop();
    }

    KernelBuilder& kernel_;
    const GroupCount::Digit& tiles_;
    std::int64_t mostItems_;
    ir::Value items_;
};

} // namespace

PlannedGroup plannedGroup(KernelBuilder& kernel, const GroupCount& groups, ir::Value launched) {
    ir::Builder& builder = kernel.builder;
    const std::vector<GroupCount::Digit>& digits = groups.digits;
    if (digits.empty() || std::ranges::none_of(std::span(digits).first(digits.size() - 1),
                                               &Extent::isVariable, &GroupCount::Digit::extent)) {
        return {launched, builder.boolean(true)};
    }

    // The slots of a packed batch take the place of whichever of their two digits is the faster.
    std::vector<ir::Value> values(digits.size());
    ir::Value exists = builder.boolean(true);
    ir::Value rest = launched;
    const auto take = [&](ir::Value count, std::size_t d) {
        const ir::Value before = rest;
        rest = d + 1 == digits.size() ? builder.integer(0) : before / count;
        return before - rest * count;
    };
    for (std::size_t d = 0; d < digits.size(); ++d) {
        if (!groups.packing || (d != groups.packing->tiles && d != groups.packing->items)) {
            values[d] = asIndex(take(countOf(kernel, digits[d]), d), digits[d].planned);
        } else if (const auto [tiles, items] = *groups.packing; d == std::min(tiles, items)) {
            const SlotSearch search(kernel, digits[tiles], digits[items]);
            std::tie(values[items], values[tiles]) = search.find(take(search.slots(), d));
            exists = values[tiles] < digits[tiles].planned;
            values[tiles] = asIndex(select(exists, values[tiles], builder.integer(0)), digits[tiles].planned);
        }
    }

    ir::Value number = builder.integer(0);
    for (std::size_t d = digits.size(); d-- > 0;) {
        number = number * digits[d].planned + values[d];
    }
    return {number, exists};
}

ir::Value launchedCount(KernelBuilder& kernel, const GroupCount& groups) {
    ir::Value count = kernel.builder.integer(1);
    for (const GroupCount::Digit& digit : groups.digits) {
        count = count * countOf(kernel, digit);
    }
    return count;
}

} // namespace gpuconv::fusion
