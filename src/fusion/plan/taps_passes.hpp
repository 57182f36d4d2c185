#pragma once

#include "fusion/plan/pass_sequence.hpp"
#include "fusion/plan/plan.hpp"

namespace gpuconv::fusion {

enum class TapsDirection {
    Prepare, ///< From the taps to the stored spectrum.
    Recall,  ///< From the stored spectrum back to the taps.
};

/// The passes between a filter's taps and the stored spectrum that `owner` multiplies by. `given` is the
/// problem of `owner` as its spec gave it, or differs from that only in how the taps lie in memory. The
/// spectrum starts `spectrumOffset` bytes into its buffer.
std::vector<Pass> tapsPasses(const Problem& given, const Plan& owner, TapsDirection direction,
                             const Target& target, Temporaries& temporaries, std::int64_t spectrumOffset = 0);

/// Whether a problem's filter is a chirp whose length each call gives.
bool hasVariableChirp(const Problem& problem);

/// If `given` has such a chirp, gives its plan the passes that prepare it, and makes the plan multiply by
/// what they write.
void prepareChirpInEachCall(const Problem& given, Plan& plan, const Target& target, Temporaries& temporaries);

/// The passes of `TapsDirection::Prepare` as a program of their own.
PassSequence preparationOf(const Problem& given, const Plan& owner, const Target& target,
                           std::int64_t spectrumOffset = 0);

} // namespace gpuconv::fusion
