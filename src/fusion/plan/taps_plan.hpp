#pragma once

#include "fusion/plan/plan.hpp"

namespace gpuconv::fusion {

/// The passes between a kernel's taps and its stored spectrum.
struct TapsPlan {
    enum class Direction { Prepare, Recall };

    /// `given` has the taps. It is that of `owner` before it was simplified, or differs only in how the
    /// kernel lies in memory.
    TapsPlan(const Problem& given, const Plan& owner, Direction direction, const Target& target);

    /// The passes run once for all entries, or once for each.
    struct Run {
        int entry = 0; ///< Of a matrix. Plain channels share their parities, so all are entry 0.
        int part = 0;
        std::int64_t tapsOffset = 0; ///< In bytes.
        std::int64_t spectrumOffset = 0;
    };

    std::vector<Pass> passes;
    std::vector<Run> runs;
    int planes = 1; ///< The buffers of each part of the taps.
    std::int64_t workspaceBytes = 0;
};

} // namespace gpuconv::fusion
