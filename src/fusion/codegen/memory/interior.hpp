#pragma once

#include "fusion/codegen/memory/array_access.hpp"

namespace gpuconv::fusion {

/// What `ArrayAccess::load` and `store` do, with a second, faster path for arrays of variable length. Most
/// segments of overlap-save lie wholly inside such an array, and their values need no test of its ends and no
/// boundary.
Values loadSegment(PassContext& context, const ArrayView& view, const ThreadCoord& coord, int count);
void storeSegment(PassContext& context, const ArrayView& view, const ThreadCoord& coord,
                  const Values& values);

} // namespace gpuconv::fusion
