#include "fusion/plan/entry_turns.hpp"

#include <algorithm>

namespace gpuconv::fusion {

bool takesEntriesInTurn(const Problem& problem) {
    const bool hasOdd =
        std::ranges::any_of(problem.axes, [](const Axis& axis) { return !axis.oddEntries.empty(); });
    return problem.filter.isSeparate || (problem.filter.isMatrix && (hasOdd || !problem.mix.absent.empty()));
}

std::vector<EntryLoop::Turn> turnsOfEntries(const Problem& problem, TapsDirection direction,
                                            std::int64_t entryBytes) {
    const Line& rows = std::ranges::find(problem.axes, Channel::Row, &Axis::channel)->filter;
    const Line& columns = std::ranges::find(problem.axes, Channel::Column, &Axis::channel)->filter;
    const auto offsetAlong = [](const Line& line, std::int64_t index) {
        return (line.stride < 0 ? index - (line.count - 1) : index) * line.stride;
    };
    const bool isMatrix = problem.filter.isMatrix;
    std::vector<EntryLoop::Turn> turns;
    for (int entry = 0, rank = 0; entry < problem.filterEntries(); ++entry) {
        const bool isAbsent = isMatrix && std::ranges::binary_search(problem.mix.absent, entry);
        if (!isAbsent || direction == TapsDirection::Recall) {
            const std::int64_t offset =
                offsetAlong(rows, entry / columns.count) + offsetAlong(columns, entry % columns.count);
            turns.push_back({isMatrix ? entry : 0,
                             problem.filter.isSeparate ? entry * problem.filter.planes() : 0,
                             offset * sizeOf(problem.filter.type), isAbsent ? 0 : rank++ * entryBytes});
        }
    }
    return turns;
}

} // namespace gpuconv::fusion
