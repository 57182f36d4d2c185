#include "fusion/plan/exchange.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace gpuconv::fusion {
namespace {

/// Shared memory serves this many bytes in a turn, if they lie in different banks.
constexpr std::int64_t bankBytes = 128;

/// Conflicts are counted over this many threads' first butterflies.
constexpr std::int64_t sampledThreads = 160;

/// Lanes leave memory order only to cut conflicts to this part.
constexpr double worthwhileGain = 0.92;

/// The cell where a butterfly starts.
std::int64_t firstCell(const Pass& pass, const Stage& stage, std::int64_t butterfly) {
    std::int64_t cell = 0;
    for (const int digit : stage.lanes) {
        cell += butterfly % pass.digits[digit].width * pass.cellStrides[digit];
        butterfly /= pass.digits[digit].width;
    }
    return cell;
}

double turnsOf(const Pass& pass, const Stage& stage) {
    const std::int64_t banks = bankBytes / pass.cellBytes();
    const std::int64_t sampled = std::min(pass.butterflies(stage), sampledThreads);

    // An odometer over the lanes, which spares the divisions of `firstCell`.
    std::vector<std::int64_t> digits(stage.lanes.size());
    std::int64_t cell = 0;
    const auto advance = [&] {
        for (std::size_t lane = 0; lane < digits.size(); ++lane) {
            const int digit = stage.lanes[lane];
            cell += pass.cellStrides[digit];
            if (++digits[lane] < pass.digits[digit].width) {
                return;
            }
            cell -= std::exchange(digits[lane], 0) * pass.cellStrides[digit];
        }
    };

    int turns = 0;
    for (std::int64_t first = 0; first < sampled; first += banks) {
        std::array<int, bankBytes / 4> hits{};
        for (std::int64_t thread = first; thread < std::min(first + banks, sampled); ++thread, advance()) {
            ++hits[cell & (banks - 1)];
        }
        turns += std::ranges::max(hits);
    }
    return turns / static_cast<double>(ceilDivide(sampled, banks));
}

/// Row-major over the tile's digits, with `padding[i]` cells after each run of the i + 1 innermost ones.
void setStrides(Pass& pass, std::span<const std::int64_t> padding) {
    pass.cellStrides.assign(pass.digits.size(), 0);
    std::int64_t stride = 1;
    std::size_t level = 0;
    for (auto d = std::ssize(pass.digits) - 1; d >= 0; --d) {
        if (pass.digits[d].width > 1 && d != pass.lodgerDigit()) {
            pass.cellStrides[d] = stride;
            stride = stride * pass.digits[d].width + padding[level++];
        }
    }
    if (pass.inputDigit >= 0 && pass.outputDigit >= 0) {
        pass.cellStrides[pass.inputDigit] = pass.cellStrides[pass.outputDigit] =
            std::max(pass.cellStrides[pass.inputDigit], pass.cellStrides[pass.outputDigit]);
    }
}

void choosePadding(Pass& pass, std::int64_t cells) {
    const auto levels =
        std::ranges::count_if(pass.digits, [](const Digit& digit) { return digit.width > 1; });
    const std::int64_t banks = bankBytes / pass.cellBytes();

    std::vector<std::int64_t> best(levels + 1);
    setStrides(pass, best);
    double fewest = bankConflicts(pass);
    const auto consider = [&](const std::vector<std::int64_t>& padding) {
        setStrides(pass, padding);
        if (const double turns = pass.sharedCells() <= cells ? bankConflicts(pass) : fewest; turns < fewest) {
            best = padding;
            fewest = turns;
        }
    };

    // Neighbouring levels trade off against each other, so they are tried in pairs.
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

/// The inner stages touch no array, so their threads may as well run along the first stage's digit. One odd
/// stride then spreads all of them over the banks, but their exchanges leave the subgroup.
Pass withLanesAcrossRows(Pass pass) {
    for (Stage& stage : std::span(pass.stages).subspan(1, pass.stages.size() - 2)) {
        std::ranges::stable_partition(stage.lanes,
                                      [&](int digit) { return digit == pass.stages.front().digit; });
    }
    return pass;
}

/// The subgroup that holds each cell during a stage.
std::vector<int> ownersOf(const Pass& pass, const Stage& stage) {
    std::vector<int> owners(pass.sharedCells());
    const std::int64_t butterflies = pass.butterflies(stage);
    const int channels = stage.has(Step::Multiply) ? std::max(pass.inputs(), pass.outputs()) : 1;
    const std::int64_t channelStride =
        channels > 1 ? pass.cellStrides[std::max(pass.inputDigit, pass.outputDigit)] : 0;
    for (std::int64_t round = 0; round < pass.rounds(stage); ++round) {
        for (std::int64_t thread = 0; thread < pass.threads; ++thread) {
            const std::int64_t butterfly = pass.butterflyOf(stage, thread, round);
            const std::int64_t first = firstCell(pass, stage, butterfly);
            for (int k = 0; k < channels * stage.butterfly.bins() && butterfly < butterflies; ++k) {
                owners[first + k / channels * pass.cellStrides[stage.digit] + k % channels * channelStride] =
                    static_cast<int>(thread / pass.subgroupSize);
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
    // The outermost stages only write, or only read.
    double turns = 0;
    for (std::size_t s = 0; s < pass.stages.size(); ++s) {
        turns += turnsOf(pass, pass.stages[s]) * (s == 0 || s + 1 == pass.stages.size() ? 1 : 2);
    }
    return turns / static_cast<double>(2 * pass.stages.size() - 2);
}

void arrangeExchanges(Pass& pass, std::int64_t cells) {
    if (pass.stages.size() == 1) {
        return;
    }
    choosePadding(pass, cells);
    if (pass.stages.size() > 2) {
        Pass across = withLanesAcrossRows(pass);
        choosePadding(across, cells);
        if (bankConflicts(across) < worthwhileGain * bankConflicts(pass)) {
            pass = std::move(across);
        }
    }

    if (pass.subgroupSize > 0) {
        std::vector<int> writers = ownersOf(pass, pass.stages.front());
        for (std::size_t s = 1; s < pass.stages.size(); ++s) {
            std::vector<int> readers = ownersOf(pass, pass.stages[s]);
            pass.stages[s - 1].staysInSubgroup = readers == writers;
            writers = std::move(readers);
        }
    }
}

} // namespace gpuconv::fusion
