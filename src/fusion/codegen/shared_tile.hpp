#pragma once

#include "fusion/codegen/memory/array_access.hpp"

namespace gpuconv::fusion {

/// The place in shared memory of a tile's cell.
ir::Value swizzled(ir::Value cell, const Swizzle& swizzle);

/// Takes values from each stage of a pass to the next, through shared memory.
///
/// A split tile has room for only half of each complex value. Its `load` and `store` then use registers, and
/// `exchange` moves first the real parts through shared memory, and then the imaginary ones.
class SharedTile {
public:
    using Visit = std::function<void(const ThreadCoord&)>;

    /// Calls the visitor for each butterfly that a thread takes in a stage.
    using ForEachCoord = std::function<void(const Stage&, const Visit&)>;

    explicit SharedTile(PassContext& context) : context_(context), pass_(context.pass) {}

    /// Starts a stage. Call it before the stage's rounds.
    void begin(const Stage& stage);

    /// Starts a round, whose number must be a constant if the tile is split.
    void setRound(ir::Value round) { round_ = round; }

    /// Reads and writes the values of one butterfly. `channel` must be the one that `coord` is in.
    Values load(const ThreadCoord& coord, int channel) const;
    void store(const ThreadCoord& coord, int channel, const Values& values) const;

    /// Makes the values that `stage` stored ready for the next stage to load. Unless the tile is split, that
    /// is just a barrier. `stage` must not be the last.
    void exchange(const Stage& stage, const ForEachCoord& forEachCoord);

private:
    /// The registers in which a thread holds a stage's values when the tile is split: a real and an imaginary
    /// variable for each round, channel and bin. The butterflies of a block count as channels.
    struct Held {
        int channels = 0;
        int bins = 0;
        std::vector<std::array<ir::Value, 2>> parts;
    };

    Held hold(const Stage& stage, int channels) const;
    const std::array<ir::Value, 2>& partsOf(const Held& held, int channel, int k) const;
    ir::Value cell(const ThreadCoord& coord, int k) const;

    /// The butterfly that a channel of `Held` stands for. One of `input` and `output` must be 0.
    ThreadCoord inChannelOrBlock(const ThreadCoord& coord, int input, int output) const;
    void barrierAfter(const Stage& stage) const;

    PassContext& context_;
    const Pass& pass_;
    ir::Value round_;
    Held arrived_; ///< What the current stage loads.
    Held leaving_; ///< What the current stage stores.
};

} // namespace gpuconv::fusion
