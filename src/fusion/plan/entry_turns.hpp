#pragma once

#include "fusion/plan/pass_mapping.hpp"
#include "fusion/problem/problem.hpp"

namespace gpuconv::fusion {

enum class TapsDirection {
    Prepare, ///< From the taps to what is stored of them.
    Recall,  ///< From what is stored back to the taps.
};

/// Whether the entries of a filter differ in their buffers, their parities or their presence, so that one
/// launch cannot take them all.
bool takesEntriesInTurn(const Problem& problem);

/// A turn for each entry or channel of the filter. Absent entries are not prepared, so they have a turn only
/// in a recall. Each of the others takes `entryBytes` of storage.
std::vector<EntryLoop::Turn> turnsOfEntries(const Problem& problem, TapsDirection direction,
                                            std::int64_t entryBytes);

} // namespace gpuconv::fusion
