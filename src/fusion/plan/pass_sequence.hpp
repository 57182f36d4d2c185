#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/problem/temporaries.hpp"

#include <span>

namespace gpuconv::fusion {

/// Where the temporaries of a program lie in its workspace.
struct WorkspaceLayout {
    std::vector<std::int64_t> offsets; ///< In bytes, for each temporary.
    std::int64_t bytes = 0;            ///< The size of the whole workspace.

    /// The workspace ends with the counters of relays. They must be 0 between calls, so nothing shares them.
    std::int64_t counterBytes = 0;
};

/// Gives each temporary its place in the workspace; nothing else allocates there. Two temporaries may share
/// room if no launch needs both, and neither is used between a write and a read of the other. One that no
/// pass uses takes no room.
WorkspaceLayout placeTemporaries(std::span<const Pass> passes, const Temporaries& temporaries);

/// A whole program before it is lowered: passes that run in order, and their workspace.
struct PassSequence {
    std::vector<Pass> passes;
    WorkspaceLayout workspace;

    /// These run once, before any call. Each writes the spectrum of a chirp that `passes` multiply by.
    std::vector<PassSequence> chirpSetups;
    std::int64_t chirpBytes = 0; ///< The size of the buffer that holds those spectra.
};

/// Makes a program of some passes, by placing their temporaries.
PassSequence sequenceOf(std::vector<Pass> passes, const Temporaries& temporaries);

} // namespace gpuconv::fusion
