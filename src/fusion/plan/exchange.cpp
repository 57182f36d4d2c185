#include "fusion/plan/exchange.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace gpuconv::fusion {
namespace {

/// Shared memory serves this many bytes in one transaction, if they lie in different banks.
constexpr std::int64_t bankBytes = 128;

/// Conflicts are counted over this many threads' first butterflies.
constexpr std::int64_t sampledThreads = 160;

/// The threads of the inner stages are reordered only if that cuts the transactions to below this fraction.
constexpr double worthwhileGain = 0.92;

/// The same for a swizzle, which adds an instruction to most accesses.
constexpr double worthwhileGainOfSwizzle = 0.7;

/// Gives each digit's stride in shared memory.
auto cellStridesOf(const Pass& pass) {
    return [&](int digit) { return pass.mapping.cellStrides[digit]; };
}

/// The mean number of transactions for one access by the threads of a stage: 1 if there are no bank
/// conflicts.
double transactionsOf(const Pass& pass, const Stage& stage) {
    const std::int64_t banks = bankBytes / pass.cellBytes();
    const std::int64_t sampled = std::min(pass.butterflies(stage), sampledThreads);

    int transactions = 0;
    std::int64_t served = 0;
    std::array<int, bankBytes / 4> hits{};
    const auto serve = [&](std::int64_t cell) {
        ++hits[pass.mapping.swizzle(cell) & (banks - 1)];
        ++served;
        if ((served & (banks - 1)) == 0 || served == sampled) {
            transactions += std::ranges::max(std::exchange(hits, {}));
        }
    };
    pass.mappingOf(stage).layout.forEachSum(Level::Thread, sampled, cellStridesOf(pass), serve);
    return transactions / static_cast<double>(ceilDivide(sampled, banks));
}

/// Sets `cellStrides` to be row-major over the tile's digits, with `padding[i]` spare cells after each block
/// of the i + 1 innermost digits. The input and the output channels get the same stride.
void setStrides(Pass& pass, std::span<const std::int64_t> padding) {
    pass.mapping.cellStrides.assign(pass.digits.size(), 0);
    std::int64_t stride = 1;
    std::size_t level = 0;
    for (const Layout::Mode& mode : pass.mapping.layout.at(Level::Tile)) {
        if (mode.digit != pass.overlaidDigit()) {
            pass.mapping.cellStrides[mode.digit] = stride;
            stride = stride * mode.size + padding[level++];
        }
    }
    if (pass.inputDigit >= 0 && pass.outputDigit >= 0) {
        pass.mapping.cellStrides[pass.inputDigit] = pass.mapping.cellStrides[pass.outputDigit] =
            std::max(pass.mapping.cellStrides[pass.inputDigit], pass.mapping.cellStrides[pass.outputDigit]);
    }
}

/// Searches for the padding with the fewest bank conflicts that fits in `cells`, and sets the strides for it.
void choosePadding(Pass& pass, std::int64_t cells) {
    const auto levels = std::ssize(pass.mapping.layout.at(Level::Tile));
    const std::int64_t banks = bankBytes / pass.cellBytes();

    std::vector<std::int64_t> best(levels + 1);
    setStrides(pass, best);
    double fewest = bankConflicts(pass);
    const auto consider = [&](const std::vector<std::int64_t>& padding) {
        setStrides(pass, padding);
        if (const double transactions = pass.sharedCells() <= cells ? bankConflicts(pass) : fewest;
            transactions < fewest) {
            best = padding;
            fewest = transactions;
        }
    };

    // The paddings of neighbouring digits trade off against each other, so they are tried in pairs.
    for (std::int64_t level = 0; level + 1 < levels; ++level) {
        std::vector<std::int64_t> padding = best;
        const std::int64_t outerChoices = level + 2 < levels ? banks : 1;
        for (std::int64_t choice = 0; choice < banks * outerChoices && fewest > 1; ++choice) {
            padding[level] = choice / outerChoices;
            padding[level + 1] = choice % outerChoices;
            consider(padding);
        }
    }
    setStrides(pass, best);
}

/// The pass with no padding, and the swizzle with the fewest bank conflicts. It gets none unless its strides
/// are powers of two, so that each digit has bits of its own in a cell's number.
Pass swizzled(Pass pass) {
    setStrides(pass, std::vector<std::int64_t>(pass.mapping.layout.at(Level::Tile).size()));
    const std::int64_t banks = bankBytes / pass.cellBytes();
    const auto hasOwnBits = [](std::int64_t stride) { return (stride & (stride - 1)) == 0; };
    if (!std::ranges::all_of(pass.mapping.cellStrides, hasOwnBits) || pass.sharedCells() % banks != 0) {
        return pass;
    }
    Swizzle best;
    double fewest = bankConflicts(pass);
    for (int shift = 1; pass.sharedCells() >> shift > 1 && fewest > 1; ++shift) {
        pass.mapping.swizzle = {static_cast<std::int32_t>(banks - 1), shift};
        if (const double transactions = bankConflicts(pass); transactions < fewest) {
            best = pass.mapping.swizzle;
            fewest = transactions;
        }
    }
    pass.mapping.swizzle = best;
    return pass;
}

/// The pass with the threads of its inner stages running along the first stage's digit. Those stages touch no
/// array, so their order is free. One odd stride then spreads all of them over the banks, but their exchanges
/// no longer stay within a subgroup.
Pass withThreadsAcrossRows(Pass pass) {
    const std::size_t before = pass.joinsNext(pass.stages.front()) ? 2 : 1;
    const std::size_t after = pass.joinsLast(pass.stages.back()) ? 2 : 1;
    for (StageMapping& stage :
         std::span(pass.mapping.stages).subspan(before, pass.stages.size() - before - after)) {
        stage.layout.orderBy(Level::Thread, [&](int digit) { return digit != pass.stages.front().digit; });
    }
    return pass;
}

/// The subgroup that holds each cell during a stage.
std::vector<int> ownersOf(const Pass& pass, const Stage& stage) {
    std::vector<int> owners(pass.sharedCells());
    const Layout& layout = pass.mappingOf(stage).layout;
    std::vector<std::int64_t> valueCells;
    layout.forEachSum(Level::Value, layout.size(Level::Value), cellStridesOf(pass),
                      [&](std::int64_t cell) { valueCells.push_back(cell); });
    for (std::int64_t round = 0; round < pass.rounds(stage); ++round) {
        for (std::int64_t thread = 0; thread < pass.mapping.threads; ++thread) {
            const std::int64_t butterfly = pass.butterflyOf(stage, thread, round);
            if (butterfly >= pass.butterflies(stage)) {
                continue;
            }
            const std::int64_t first = layout.sum(Level::Thread, butterfly, cellStridesOf(pass));
            for (const std::int64_t cell : valueCells) {
                owners[first + cell] = static_cast<int>(thread / pass.mapping.subgroupSize);
            }
        }
    }
    return owners;
}

} // namespace

double bankConflicts(const Pass& pass) {
    if (pass.stages.size() == 1) {
        return 1;
    }
    double transactions = 0;
    int moves = 0;
    for (const Stage& stage : pass.stages) {
        transactions +=
            pass.sharedMoves(stage) > 0 ? transactionsOf(pass, stage) * pass.sharedMoves(stage) : 0;
        moves += pass.sharedMoves(stage);
    }
    return transactions / moves;
}

void arrangeExchanges(Pass& pass, std::int64_t cells) {
    pass.mapping.swizzle = {};
    if (pass.stages.size() == 1) {
        return;
    }
    const Pass unpadded = pass;
    choosePadding(pass, cells);
    if (pass.stages.size() > 2) {
        Pass across = withThreadsAcrossRows(pass);
        choosePadding(across, cells);
        if (bankConflicts(across) < worthwhileGain * bankConflicts(pass)) {
            pass = std::move(across);
        }
    }
    if (const double padded = bankConflicts(pass); worthwhileGainOfSwizzle * padded > 1) {
        if (Pass other = swizzled(unpadded); bankConflicts(other) < worthwhileGainOfSwizzle * padded) {
            pass = std::move(other);
        }
    }

    if (pass.mapping.subgroupSize > 0) {
        std::vector<int> writers = ownersOf(pass, pass.stages.front());
        for (std::size_t s = 1; s < pass.stages.size(); ++s) {
            std::vector<int> readers = ownersOf(pass, pass.stages[s]);
            if (!pass.joinsLast(pass.stages[s])) {
                pass.mapping.stages[s - 1].exchange =
                    readers == writers ? ExchangeLevel::Subgroup : ExchangeLevel::WorkGroup;
            }
            writers = std::move(readers);
        }
    }
}

} // namespace gpuconv::fusion
