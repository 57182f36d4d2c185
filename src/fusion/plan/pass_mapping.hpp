#pragma once

#include "fusion/plan/layout.hpp"
#include "fusion/problem/buffer_role.hpp"
#include "ir/kernel.hpp"

#include <memory>

namespace gpuconv::fusion {

struct Relay;

/// Repeats the passes between a kernel's taps and its stored spectrum, once for each entry of a matrix or
/// once for all entries.
struct EntryLoop {
    struct Turn {
        int entry = 0;     ///< Plain channels share their parities, so all of them count as entry 0.
        int firstPart = 0; ///< The first of the entry's buffers, if each entry has its own.
        std::int64_t tapsOffset = 0; ///< In bytes.
        std::int64_t spectrumOffset = 0;
    };

    Argument taps; ///< The first buffer of the taps.
    std::vector<Turn> turns;
};

/// The threads among which values move from one stage to the next, and so the barrier that they need.
enum class ExchangeLevel { Subgroup, WorkGroup };

/// How the threads of a work-group take one stage.
struct StageMapping {
    Layout layout; ///< Splits the tile into the levels `Value` and `Thread`.
    ExchangeLevel exchange = ExchangeLevel::WorkGroup; ///< Of the exchange after this stage.
    bool isUnrolled = false; ///< Its rounds are written out, rather than looped over.
};

/// How a pass is spread over a device. None of this changes what the pass computes.
struct PassMapping {
    // `tiled` sets these.
    Layout layout; ///< Splits each digit into the levels `Tile`, `Loop` and `Group`.
    std::vector<StageMapping> stages;

    /// Shared memory holds the real parts and then the imaginary ones, and the rest waits in registers.
    bool isSplit = false;

    /// If positive, a launch takes only this many items of the batch, and is repeated for the rest.
    std::int64_t sliceItems = 0;

    // The schedule chooses these.
    int threads = 1;
    int residentGroups = 1; ///< The work-groups that are meant to share one compute unit.

    // `arrange` sets these, for a target.
    std::vector<std::int64_t> cellStrides; ///< For each digit, its stride in shared memory.
    int subgroupSize = 0;
    bool hasInt64 = true;
    bool unrollsLoop = false;

    /// If positive, a work-group prefetches, halfway through, the source of the one this far after it.
    std::int64_t prefetchDistance = 0;

    // These tie the pass to its neighbours.
    std::shared_ptr<const Relay> relay;         ///< Shared by the passes of one launch.
    std::shared_ptr<const EntryLoop> entryLoop; ///< Shared by the consecutive passes that it repeats.
    ir::Reuse spectrumReuse = ir::Reuse::Likely;

    /// It is the first of the passes that all finish one slice before any of them takes the next.
    bool opensSlice = false;
};

} // namespace gpuconv::fusion
