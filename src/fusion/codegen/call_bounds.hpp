#pragma once

#include "fusion/codegen/pass_context.hpp"
#include "fusion/codegen/thread_coord.hpp"

namespace gpuconv::fusion {

/// Whether a butterfly belongs to an item that the launch takes.
ir::Value isTaken(PassContext& context, const ThreadCoord& coord);

/// Whether a butterfly lies within the call's lengths, along the variable axes other than the items. In a
/// ragged batch it first reads the length of the butterfly's item, where `isWanted` holds.
ir::Value isWithinLengths(PassContext& context, const ThreadCoord& coord, ir::Value isWanted);

} // namespace gpuconv::fusion
