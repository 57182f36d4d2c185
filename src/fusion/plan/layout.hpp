#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace gpuconv::fusion {

/// The parts of the machine that a pass is spread over, from the innermost out.
enum class Level {
    Value,  ///< The values that a thread holds in registers for one butterfly.
    Thread, ///< The butterflies of a stage. If there are more than threads, the threads take them in rounds.
    Tile,   ///< The values that a work-group holds at once. Each stage splits them into `Value` and `Thread`.
    Loop,   ///< The turns of a work-group's loop, each on another tile.
    Group,  ///< The work-groups of a launch.
};

/// Says which element each thread holds, as a list of (digit, size, level).
///
/// Each level has one counter, such as a work-group's number. That counter is a mixed-radix number whose
/// digits are the level's modes, the fastest first. A digit of the pass may be spread over several levels: if
/// a tile takes 4 of a batch of 12, its modes are (4, `Tile`) and (3, `Group`), and work-group 2 starts at
/// item 8.
class Layout {
public:
    /// The part of one digit that one level counts.
    struct Mode {
        int digit = 0; ///< Its place in `PassWork::digits`.
        std::int64_t size = 1;
        Level level = Level::Value;

        /// How far one count moves the digit: the product of the digit's sizes at inner levels.
        std::int64_t step =
            1; ///< How far one count moves the digit: the product of its sizes at inner levels.

        bool operator==(const Mode&) const = default;
    };

    /// Appends a mode, as the slowest of its level. Levels must come from the innermost out. A mode of size 1
    /// counts nothing, and is left out.
    void add(int digit, std::int64_t size, Level level);

    /// The modes of a level, the fastest first.
    std::span<const Mode> at(Level level) const;

    /// How many values a level's counter takes: in all, and along one digit.
    std::int64_t size(Level level) const;
    std::int64_t size(Level level, int digit) const;

    /// Reorders the modes of a level by a key of their digits, the least one fastest. Ties keep their order.
    template <class Key>
    void orderBy(Level level, const Key& keyOf) {
        const std::span<const Mode> modes = at(level);
        const auto first = modes_.begin() + (modes.data() - modes_.data());
        const auto keyOfMode = [&](const Mode& mode) { return keyOf(mode.digit); };
        for (auto next = first; next != first + std::ssize(modes); ++next) {
            std::rotate(std::ranges::upper_bound(first, next, keyOfMode(*next), {}, keyOfMode), next,
                        next + 1);
        }
    }

    /// Splits a level's counter into its digits, and sums each digit times its weight. With an array's
    /// strides for weights, that is an offset in the array. `Integer` is a number on the host or an
    /// `ir::Value`. Modes whose weights run on from each other are not split apart, which saves a kernel
    /// their divisions.
    template <class Integer, class Weight>
    Integer sum(Level level, Integer counter, const Weight& weightOf) const {
        const std::span<const Mode> modes = at(level);
        Integer total = counter * 0;
        std::int64_t below = 1;
        for (auto next = modes.begin(); next != modes.end();) {
            const std::int64_t weight = weightOf(next->digit) * next->step;
            std::int64_t radix = 1;
            for (; next != modes.end() && weightOf(next->digit) * next->step == weight * radix; ++next) {
                radix *= next->size;
            }
            if (weight != 0) {
                total = total + (next == modes.end() ? counter / below : counter / below % radix) * weight;
            }
            below *= radix;
        }
        return total;
    }

    /// Visits `sum` for each counter from 0 to `count` - 1, with no division.
    template <class Weight, class Visit>
    void forEachSum(Level level, std::int64_t count, const Weight& weightOf, const Visit& visit) const {
        const std::span<const Mode> modes = at(level);
        std::vector<std::int64_t> counts(modes.size());
        for (std::int64_t total = 0; count > 0; --count) {
            visit(total);
            for (std::size_t m = 0; m < modes.size(); ++m) {
                const std::int64_t weight = weightOf(modes[m].digit) * modes[m].step;
                total += weight;
                if (++counts[m] < modes[m].size) {
                    break;
                }
                total -= std::exchange(counts[m], 0) * weight;
            }
        }
    }

    /// How many consecutive counts of a level are consecutive elements of an array with these strides. At
    /// `Value` that is how wide a thread's loads could be, and at `Thread` how far they coalesce.
    template <class Stride>
    std::int64_t adjacent(Level level, const Stride& strideOf) const {
        std::int64_t run = 1;
        for (const Mode& mode : at(level)) {
            if (strideOf(mode.digit) * mode.step != run) {
                break;
            }
            run *= mode.size;
        }
        return run;
    }

    bool operator==(const Layout&) const = default;

private:
    std::vector<Mode> modes_; ///< Sorted by level, from the innermost out.
};

} // namespace gpuconv::fusion
