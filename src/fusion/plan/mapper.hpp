#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/plan/pass_builder.hpp"
#include "support/target.hpp"

namespace gpuconv::fusion {

/// How far the transform has come before each pass of a schedule, and after the last.
std::vector<Progress> progressOf(const Grid& grid, const Schedule& schedule);

/// Spreads a pass's work over a device as `choice` says: tiles it, and arranges its threads and its shared
/// memory. Throws `LimitExceeded` if it has too many work-groups to launch.
Pass mapped(PassWork work, const PassChoice& choice, const Target& target, std::int64_t sliceItems = 0);

/// The last step of `mapped`: decides on unrolling, prefetching and the layout of shared memory, for a pass
/// that already has its tile and its threads.
void arrange(Pass& pass, const Target& target);

/// Throws `LimitExceeded` if one launch cannot have so many work-groups.
void checkGroups(std::int64_t groups);

} // namespace gpuconv::fusion
