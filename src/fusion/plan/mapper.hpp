#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/plan/pass_builder.hpp"
#include "support/target.hpp"

namespace gpuconv::fusion {

/// The progress before each pass, and after the last.
std::vector<Progress> progressOf(const Grid& grid, const Schedule& schedule);

/// Tiles a pass, and arranges its threads and its shared memory. Throws `LimitExceeded` if it has too many
/// work-groups to launch.
Pass mapped(PassWork work, const PassChoice& choice, const Target& target, std::int64_t sliceItems = 0);

/// The last part of that, for a tiled pass that has its threads.
void arrange(Pass& pass, const Target& target);

/// Throws `LimitExceeded` if one launch cannot have so many.
void checkGroups(std::int64_t groups);

} // namespace gpuconv::fusion
