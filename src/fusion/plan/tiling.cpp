#include "fusion/plan/tiling.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <ranges>

namespace gpuconv::fusion {
namespace {

/// How one digit is split while the tile is being chosen. Of the `inLaunch` values that a launch takes, a
/// tile holds `width`, and a work-group loops over `turns` tiles.
struct DigitSplit {
    std::int64_t inLaunch = 1;
    std::int64_t width = 1;
    std::int64_t turns = 1;

    std::int64_t groups() const { return ceilDivide(inLaunch, width * turns); }
};

/// The distance in a view between neighbours along a digit, in elements. Where the view broadcasts, they
/// count as farthest apart.
std::int64_t distanceIn(const PassWork& work, const ArrayView& view, int digit) {
    const std::int64_t stride = std::abs(work.strideIn(view, digit));
    return stride == 0 ? maxElements : std::min(stride, maxElements);
}

/// The splits of the smallest tile: one line, with its channels and its loop.
std::vector<DigitSplit> oneLine(const PassWork& work, const Tiling& tiling, std::int64_t sliceItems) {
    std::vector<DigitSplit> splits(work.digits.size());
    DigitSplit* bank = nullptr;
    bool sums = false;
    for (int d = 0; d < std::ssize(splits); ++d) {
        const Digit& digit = work.digits[d];
        DigitSplit& split = splits[d];
        split.inLaunch = extentInLaunch(digit, sliceItems);
        if (work.transforms(d)) {
            split.width = digit.extent.bound;
            continue;
        }
        split.width = d == work.inputDigit ? tiling.inputs : d == work.outputDigit ? tiling.outputs : 1;
        split.turns = digit.isSummed || digit.isRun || digit.isHeld ? digit.extent.bound / split.width : 1;
        sums = sums || split.turns > 1;
        if (digit.isBank && (bank == nullptr || split.groups() > bank->groups())) {
            bank = &split;
        }
    }
    if (bank != nullptr && !sums) {
        bank->turns = ceilDivide(bank->groups(), ceilDivide(bank->groups(), tiling.filters));
    }
    return splits;
}

/// Widens the tile until it has as many of `lines` as it can. Each step doubles it along the digit whose next
/// values lie nearest in the source or the sink.
void widen(std::span<DigitSplit> splits, const PassWork& work, std::int64_t lines) {
    for (std::int64_t taken = 1;;) {
        DigitSplit* nearest = nullptr;
        std::int64_t nearestWidth = 0;
        double nearestReach = std::numeric_limits<double>::infinity();

        for (int d = 0; d < std::ssize(splits); ++d) {
            DigitSplit& split = splits[d];
            const std::int64_t width =
                std::min({split.inLaunch, 2 * split.width, lines * split.width / taken});
            const auto distance = std::min(distanceIn(work, work.source, d), distanceIn(work, work.sink, d));
            const double reach = static_cast<double>(distance) * static_cast<double>(split.width);
            if (!work.digits[d].isMixed && split.turns == 1 && width > split.width && reach <= nearestReach) {
                nearest = &split;
                nearestWidth = width;
                nearestReach = reach;
            }
        }
        if (nearest == nullptr) {
            return;
        }
        taken = taken / nearest->width * nearestWidth;
        nearest->width = nearestWidth;
    }
}

/// Widens the tile of a blocked product: first to a subgroup's worth of bins, and then along one digit of
/// items. It gives that digit, or -1 if none has as many items as a block. Of the digits, it takes the one
/// whose last tile leaves the least part idle.
int widenForBlocks(std::span<DigitSplit> splits, const PassWork& work, const Tiling& tiling) {
    constexpr std::int64_t mostBins = 32;
    const std::int64_t bins = std::min(tiling.lines / tiling.items, mostBins);
    widen(splits, work, bins);

    int best = -1;
    DigitSplit chosen;
    const auto idle = [](const DigitSplit& split) {
        return static_cast<double>(split.groups() * split.width) / static_cast<double>(split.inLaunch);
    };
    for (int d = 0; d < std::ssize(splits); ++d) {
        const Digit& digit = work.digits[d];
        DigitSplit split = splits[d];
        if (!digit.sharesFilter || digit.isSummed || digit.isMixed || split.width > 1 ||
            split.inLaunch < tiling.items) {
            continue;
        }
        split.width = std::min(tiling.lines / bins, split.inLaunch) / tiling.items * tiling.items;
        if (best < 0 || std::pair(-split.width, idle(split)) < std::pair(-chosen.width, idle(chosen))) {
            best = d;
            chosen = split;
        }
    }
    if (best >= 0) {
        splits[best] = chosen;
    }
    return best;
}

/// Joins neighbouring stages where `canJoin` allows it. A stage that touches the spectrum stays alone. So
/// does the first or the last one, if its threads need the other digit to coalesce, or if it keeps values in
/// registers.
void joinStages(std::span<StageMapping> mappings, const PassWork& work) {
    const std::vector<Stage>& stages = work.stages;
    if (stages.size() < 3 || !work.totals.empty() || work.runView() != nullptr) {
        return;
    }
    int mostBins = 0;
    for (const Stage& stage : stages) {
        mostBins = std::max(mostBins, stage.butterfly.bins());
    }
    const auto isFar = [&](const ArrayView& view, const Stage& other) {
        return distanceIn(work, view, other.digit) * sizeOf(view.type()) >= cacheLineBytes;
    };
    for (std::size_t s = 0; s + 1 < stages.size(); ++s) {
        const Stage& first = stages[s];
        const Stage& second = stages[s + 1];
        const auto factorOf = [&](const Stage& stage) {
            return Factor{work.digits[stage.digit].axis, stage.butterfly};
        };
        if (canJoin(factorOf(first), factorOf(second), mostBins) && first.steps.size() == 1 &&
            second.steps.size() == 1 &&
            (s > 0 || (isFar(work.source, second) && !work.source.operand.handedChannels)) &&
            (s + 2 < stages.size() ||
             (isFar(work.sink, first) && !work.mayBeInPlace && !work.sink.operand.handedChannels))) {
            mappings[s] = {.exchange = ExchangeLevel::Thread, .blockDigit = second.digit};
            mappings[++s].blockDigit = first.digit;
        }
    }
}

/// The layout of a pass over the levels `Tile`, `Loop` and `Group`. At each level, the innermost digit is the
/// fastest.
Layout layoutOf(std::span<const DigitSplit> splits) {
    Layout layout;
    for (const Level level : {Level::Tile, Level::Loop, Level::Group}) {
        for (int d = static_cast<int>(splits.size()) - 1; d >= 0; --d) {
            const DigitSplit& split = splits[d];
            layout.add(d,
                       level == Level::Tile   ? split.width
                       : level == Level::Loop ? split.turns
                                              : split.groups(),
                       level);
        }
    }
    return layout;
}

/// The layout of a stage over the levels `Value` and `Thread`. A thread holds one butterfly, and in the stage
/// that multiplies it holds that in all channels. The threads of a stage before the multiply run along the
/// input channels, and those after it along the output channels.
Layout layoutOf(const Stage& stage, const PassWork& work, const Layout& ofPass, int blockDigit,
                std::int64_t blockSize) {
    const auto widthOf = [&](int digit) { return ofPass.size(Level::Tile, digit); };
    Layout layout;
    layout.add(stage.digit, widthOf(stage.digit), Level::Value);
    if (stage.has(Step::Multiply)) {
        const int channels =
            widthOf(work.inputDigit) < widthOf(work.outputDigit) ? work.outputDigit : work.inputDigit;
        layout.add(channels, widthOf(channels), Level::Value);
    }
    layout.add(blockDigit, blockSize, Level::Value);
    for (const Layout::Mode& mode : ofPass.at(Level::Tile)) {
        const bool isOtherSide = (mode.digit == work.inputDigit && stage.has(Step::Inverse)) ||
                                 (mode.digit == work.outputDigit && stage.has(Step::Forward));
        if (mode.digit != stage.digit && !isOtherSide) {
            layout.add(mode.digit, mode.size / (mode.digit == blockDigit ? blockSize : 1), Level::Thread);
        }
    }
    return layout;
}

} // namespace

PassMapping tiled(const PassWork& work, const Tiling& tiling, std::int64_t sliceItems) {
    std::vector<DigitSplit> splits = oneLine(work, tiling, sliceItems);
    int itemsDigit = -1;
    if (tiling.items > 1) {
        itemsDigit = widenForBlocks(splits, work, tiling);
    } else {
        widen(splits, work, tiling.lines);
    }
    PassMapping mapping{.layout = layoutOf(splits),
                        .isSplit = tiling.isSplit && work.stages.size() > 1,
                        .sliceItems = sliceItems};
    mapping.stages.resize(work.stages.size());
    mapping.stages.front().blockDigit = itemsDigit;
    joinStages(mapping.stages, work);
    for (std::size_t s = 0; s < work.stages.size(); ++s) {
        const int block = mapping.stages[s].blockDigit;
        const std::int64_t size = block < 0             ? 1
                                  : block == itemsDigit ? tiling.items
                                                        : work.digits[block].extent.bound;
        mapping.stages[s].layout = layoutOf(work.stages[s], work, mapping.layout, block, size);
    }

    // Neighbouring threads take neighbouring elements of the arrays.
    const auto coalesce = [&](auto stages, const ArrayView& view) {
        for (StageMapping& stage : std::views::take(stages, stages.front().blockDigit < 0 ? 1 : 2)) {
            stage.layout.orderBy(Level::Thread,
                                 [&](int d) { return std::pair(distanceIn(work, view, d), -d); });
        }
    };
    if (!work.stages.back().has(Step::Keep)) {
        coalesce(std::views::reverse(mapping.stages), work.sink);
    }
    if (!work.stages.front().has(Step::Recall)) {
        coalesce(std::span(mapping.stages), work.source);
    }

    // Work-groups that run together fill the same cache lines of a natural spectrum.
    if (const ArrayView& spectrum = work.sink.isSpectral ? work.sink : work.source; spectrum.isSpectral) {
        mapping.layout.orderBy(Level::Group, [&](int d) { return distanceIn(work, spectrum, d); });
    }
    return mapping;
}

} // namespace gpuconv::fusion
