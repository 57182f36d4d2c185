#pragma once

#include "fusion/codegen/memory/array_access.hpp"

namespace gpuconv::fusion {

/// Takes values from each stage of a pass to the next, through shared memory.
///
/// A halved tile has room for one part of each value. Its `load` and `store` use registers, and `exchange`
/// moves the real parts through it, and then the imaginary ones.
class SharedTile {
public:
    using Visit = std::function<void(const ThreadCoord&)>;
    using ForEachCoord = std::function<void(const Stage&, const Visit&)>;

    explicit SharedTile(PassContext& context) : context_(context), pass_(context.pass) {}

    /// Before the rounds of a stage, and before each of them.
    void begin(const Stage& stage);
    void setRound(ir::Value round) { round_ = round; }

    Values load(const ThreadCoord& coord, int channel) const;
    void store(const ThreadCoord& coord, int channel, const Values& values) const;

    /// After a stage that is not the last.
    void exchange(const Stage& stage, const ForEachCoord& forEachCoord);

private:
    /// Variables for each round, channel and bin.
    struct Held {
        int channels = 0;
        int bins = 0;
        std::vector<std::array<ir::Value, 2>> parts;
    };

    Held hold(const Stage& stage, int channels) const;
    const std::array<ir::Value, 2>& partsOf(const Held& held, int channel, int k) const;
    ir::Value cell(const ThreadCoord& coord, int k) const;
    void barrierAfter(const Stage& stage) const;

    PassContext& context_;
    const Pass& pass_;
    ir::Value round_;
    Held arrived_;
    Held leaving_;
};

} // namespace gpuconv::fusion
