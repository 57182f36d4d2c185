#pragma once

#include "access.hpp"
#include "checked_spec.hpp"
#include "fusion/plan.hpp"

namespace gpuconv {

struct PlanInfo::State {
    fusion::Plan plan;
    Target target;

    /// Set if the arrays do not fit on the device. `plan` is then that of this piece, simplified.
    std::optional<fusion::Problem> piece;
    std::int64_t pieces = 1;
};

inline const fusion::Plan& planOf(const PlanInfo& info) {
    return detail::Access::state(info).plan;
}

/// Plans a problem whole, or refuses one that needs a feature that the target lacks.
PlanInfo makePlan(const fusion::Problem& problem, const Target& target);

/// The same, but in pieces if the arrays do not fit in the target's memory. Throws `LimitExceeded` if no
/// piece does.
PlanInfo planWithinMemory(const CheckedSpec& spec, const Target& target);

/// Plans a problem that has been fitted to the kernel of another plan.
PlanInfo planOnKernelOf(const PlanInfo& owner, const fusion::Problem& fitted, const Target& target);

} // namespace gpuconv
