#pragma once

#include "fusion/codegen/accumulator.hpp"
#include "fusion/codegen/memory/array_access.hpp"

namespace gpuconv::fusion {

/// Stores the results of a butterfly of the last stage to the sink. If they are not finite, it stores their
/// direct sums instead: a NaN or an infinity spoils every result of its transform, though most do not include
/// it.
void storeMended(PassContext& context, const ThreadCoord& coord, const Values& results);

/// Like `storeMended`, but it leaves the results in `held`.
void mendHeld(PassContext& context, const ThreadCoord& coord, const Values& results,
              std::vector<Variable>& held);

} // namespace gpuconv::fusion
