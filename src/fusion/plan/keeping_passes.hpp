#pragma once

#include "fusion/plan/plan.hpp"

namespace gpuconv::fusion {

/// What to do with a plan's `KeptTaps`.
enum class Keeping {
    Keep,   ///< Copy the taps there.
    Recall, ///< Copy them back.
    Forget, ///< Fill them with NaN, since the filter is given as a spectrum. What is spoiled then stays so.
};

/// The passes between a filter's taps and the copy that `owner` keeps; none if it keeps no copy. `given` is
/// as for `tapsPasses`.
std::vector<Pass> keepingPasses(const Problem& given, const Plan& owner, Keeping work, const Target& target);

} // namespace gpuconv::fusion
