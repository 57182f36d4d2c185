#include <gpuconv/plan_info.hpp>

#include "checked_spec.hpp"
#include "fusion/describe.hpp"
#include "fusion/planner.hpp"
#include "ir/printer.hpp"
#include "lowered_limits.hpp"
#include "planning.hpp"
#include "support/fail.hpp"
#include "support/named_targets.hpp"

namespace gpuconv {

PlanInfo makePlan(const fusion::Problem& problem, const Target& target) {
    if (isDouble(problem.workingType()) && !target.limits.float64) {
        fail(ErrorCode::Unsupported,
             "the plan needs double arithmetic (fp64), which the device lacks; use float types");
    }
    using State = detail::Access::InfoState;
    return detail::Access::planInfo(std::make_shared<State>(
        State{{problem, fusion::chooseSchedule(problem, target), target}, target.dialect}));
}

PlanInfo::PlanInfo(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Method PlanInfo::method() const {
    return Method::Fft;
}

int PlanInfo::launches() const {
    return static_cast<int>(state_->plan.apply.size());
}

int PlanInfo::passes() const {
    return static_cast<int>(state_->plan.prepare.size());
}

std::int64_t PlanInfo::workspaceBytes() const {
    return state_->plan.workspaceBytes;
}

std::int64_t PlanInfo::kernelBytes() const {
    return state_->plan.spectrumBytes;
}

std::vector<std::string> PlanInfo::fused() const {
    return fusion::fusedOperations(state_->plan);
}

std::string PlanInfo::describe() const {
    return fusion::describe(state_->plan);
}

std::string PlanInfo::source() const {
    const fusion::Program program(state_->plan);
    std::string text;
    for (const fusion::Launch& launch : program.apply) {
        text += (text.empty() ? "" : "\n") + ir::print(*launch.kernel, state_->dialect);
    }
    return text;
}

std::vector<std::string> listTargets() {
    return targetNames();
}

PlanInfo planFor(std::string_view target, const ConvolutionSpec& spec) {
    Target named = namedTarget(target);
    named.limits = loweredByEnvironment(named.limits);
    return makePlan(CheckedSpec(spec).problem, named);
}

} // namespace gpuconv
