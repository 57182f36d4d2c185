#pragma once

#include "execution/planning.hpp"
#include "runtime/compiled_program.hpp"

namespace gpuconv {

/// Plans a job for a device's target, whose limits may have been lowered.
using Planner = std::function<JobPlan(const Target&)>;

/// The plan to try first: that for the device's stated limits, unless it goes beyond what the driver has
/// since allowed.
JobPlan firstAttempt(const Device& device, const Planner& plan);

/// The plan to try after a rejection, under lower limits; nothing if no plan can be smaller.
std::optional<JobPlan> nextAttempt(const Device& device, const Planner& plan, const JobPlan& rejected,
                                   const backend::Allowance& allowance);

/// Gives what `compile` makes of a plan. Plans again, under lower limits, for as long as the driver rejects a
/// kernel for its resources.
template <class Compile>
auto compileAccepted(const Device& device, const Planner& planner, const Compile& compile) {
    for (auto plan = std::make_shared<const JobPlan>(firstAttempt(device, planner));;) {
        try {
            return compile(plan);
        } catch (const backend::KernelRejected& rejection) {
            std::optional<JobPlan> smaller = nextAttempt(device, planner, *plan, rejection.allowance);
            if (!smaller) {
                throw;
            }
            plan = std::make_shared<const JobPlan>(std::move(*smaller));
        }
    }
}

/// A plan that the driver has accepted, with its programs.
struct CompiledJob {
    std::shared_ptr<const JobPlan> plan;
    runtime::CompiledProgram apply;
    std::optional<runtime::CompiledProgram> prepare; ///< Set if the plan has passes that prepare its kernel.
};

/// Compiles the two programs side by side. Neither has a workspace yet.
CompiledJob compileJob(const Device& device, const Planner& planner);

} // namespace gpuconv
