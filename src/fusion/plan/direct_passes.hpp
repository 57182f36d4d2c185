#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/plan/pass_builder.hpp"
#include "fusion/plan/stencil.hpp"
#include "support/target.hpp"

namespace gpuconv::fusion {

/// The work of the one pass of a direct sum. The builder's grid must be the `directGrid` of the sum's
/// problem.
PassWork directWork(const PassBuilder& builder, std::shared_ptr<const DirectSum> sum);

/// Spreads that work over a device as a stencil, with the threads and the resident work-groups of `choice`.
Pass mappedAsStencil(PassWork work, Stencil stencil, const PassChoice& choice, const Target& target,
                     std::int64_t sliceItems = 0);

/// Spreads that work over a device as `schedule` says, which must be legal.
Pass mappedDirectly(PassWork work, const Schedule& schedule, const Target& target, std::int64_t sliceItems);

} // namespace gpuconv::fusion
