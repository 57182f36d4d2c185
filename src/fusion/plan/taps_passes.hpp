#pragma once

#include "fusion/plan/entry_turns.hpp"
#include "fusion/plan/pass_sequence.hpp"
#include "fusion/plan/plan.hpp"

namespace gpuconv::fusion {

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

/// The passes that keep the taps and those that prepare their spectrum, as a program of their own.
PassSequence preparationOf(const Problem& given, const Plan& owner, const Target& target,
                           std::int64_t spectrumOffset = 0);

} // namespace gpuconv::fusion
