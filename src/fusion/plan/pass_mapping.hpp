#pragma once

#include "fusion/plan/layout.hpp"
#include "fusion/problem/buffer_role.hpp"
#include "ir/kernel.hpp"
#include "support/target.hpp"

#include <memory>

namespace gpuconv::fusion {

struct Relay;
struct Stencil;

/// A loop on the host that launches the passes between a filter's taps and its stored spectrum. It has a turn
/// for each entry of a matrix, or a single turn that takes all entries.
struct EntryLoop {
    struct Turn {
        int entry = 0;     ///< Plain channels share their parities, so all of them count as entry 0.
        int firstPart = 0; ///< The first of the entry's buffers, if each entry has its own.
        std::int64_t tapsOffset = 0;     ///< Where the entry's taps start, in bytes.
        std::int64_t spectrumOffset = 0; ///< Where its stored spectrum starts, in bytes.
    };

    Argument taps; ///< The first buffer of the taps.
    std::vector<Turn> turns;
};

/// The threads among which values move from one stage to the next, and so the barrier that they need.
enum class ExchangeLevel {
    Thread, ///< The two stages are *joined*: a thread holds both their digits, so the values stay in its
            ///< registers.
    Subgroup,
    WorkGroup,
};

/// How the threads of a work-group take one stage.
struct StageMapping {
    Layout layout; ///< Splits the tile into the levels `Value` and `Thread`.
    ExchangeLevel exchange = ExchangeLevel::WorkGroup; ///< The level of the exchange after this stage.
    bool isUnrolled = false;                           ///< The loop over its rounds is unrolled.

    /// A digit along which a thread takes a *block* of butterflies at once, or -1. It is the other digit of
    /// two joined stages, or counts the items of a blocked product.
    int blockDigit = -1;
};

/// Spreads a tile's cells over the banks of shared memory where there is no room for padding. The low bits of
/// a cell's number, which choose its bank, are flipped by higher ones. The default leaves each cell in place.
struct Swizzle {
    std::int32_t mask = 0; ///< The bits that may flip.
    int shift = 0;         ///< How far above those lie the bits that flip them.

    std::int64_t operator()(std::int64_t cell) const { return cell ^ (cell >> shift & mask); }
};

/// Passes of a chain that share one launch, and hand their values on in registers.
struct Merge {
    std::size_t passes = 1;

    /// If positive, the launch loops over the passes for up to this many repeats.
    std::int64_t mostTurns = 0;
};

/// Which repeats of a chain a launch runs in.
enum class Repeats { All, First, AllButLast, Last };

/// How a pass is spread over a device. None of this changes what the pass computes.
struct PassMapping {
    // `tiled` sets these.
    Layout layout; ///< Splits each digit into the levels `Tile`, `Loop` and `Group`.
    std::vector<StageMapping> stages;

    /// The tile is split: shared memory takes the real parts and then the imaginary ones, while the other
    /// half waits in registers.
    bool isSplit = false;

    /// If positive, a launch takes only this many items of the batch, and is repeated for the rest.
    std::int64_t sliceItems = 0;

    /// Set if the threads of a direct sum share their samples. The layouts of the stages are then empty.
    std::shared_ptr<const Stencil> stencil;

    // The schedule chooses these.
    int threads = 1;
    int residentGroups = 1; ///< The work-groups that are meant to share one compute unit.

    // `arrange` sets these, for a target.
    std::vector<std::int64_t> cellStrides; ///< For each digit, its stride in shared memory.
    Swizzle swizzle;
    int subgroupSize = 0; ///< 0 if the pass may not rely on subgroups.
    bool hasInt64 = true;
    bool packs = false;       ///< See `TargetFeatures::packs`.
    bool unrollsLoop = false; ///< The loop over the terms of a sum is unrolled.

    /// If positive, each work-group, when it is halfway through, prefetches the source of the work-group
    /// whose number is this much higher.
    std::int64_t prefetchDistance = 0;

    std::int64_t combiningCells =
        0; ///< The cells of shared memory in which it combines the terms of reductions.

    // These tie the pass to its neighbours.
    std::shared_ptr<const Merge> merge; ///< Shared by the passes of one launch.
    Repeats repeats = Repeats::All;
    bool isOfNextRepeat = false;        ///< It starts the next repeat, in the launch that ends this one.
    std::shared_ptr<const Relay> relay; ///< Shared by the passes of one launch.
    std::shared_ptr<const EntryLoop> entryLoop;  ///< Shared by the consecutive passes that it repeats.
    ir::Reuse spectrumReuse = ir::Reuse::Likely; ///< A hint on whether to cache the stored spectrum.

    /// Marks the start of a loop over slices. The passes from this one up to the next such mark all finish
    /// one slice before any of them takes the next.
    bool opensSlice = false;

    /// Notes which of the optional instructions the target has.
    void takeInstructionsOf(const Target& target) {
        hasInt64 = target.limits.int64;
        packs = target.features.packs;
    }
};

} // namespace gpuconv::fusion
