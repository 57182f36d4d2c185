#pragma once

#include "execution/planning.hpp"
#include "runtime/executable.hpp"
#include "runtime/stream_order.hpp"

#include <gpuconv/buffer.hpp>

namespace gpuconv {

/// Device memory of at least this many bytes.
View allocate(const Device& device, std::int64_t bytes);

/// The device memory of one `apply`.
struct Operands {
    std::span<const backend::Binding> inputs;
    std::span<const backend::Binding> outputs;
    backend::Binding spectrum;
    std::optional<View> workspace; ///< The default is the plan's own.
    std::span<const backend::Binding> arrays;

    /// How many of the batch it takes, at least 1; then the words of the parameters.
    std::array<std::int64_t, fusion::mostNumbers> numbers{1};
};

/// The passes of `apply`, compiled on a device.
class CompiledPlan {
public:
    /// Waits while it prepares any chirps.
    CompiledPlan(const Device& device, PlanInfo info);

    const Device& device() const { return device_; }
    const PlanInfo& info() const { return info_; }

    /// The part of its own workspace that holds nothing between calls.
    const std::optional<View>& workspace() const { return workspace_; }

    /// Whoever borrows that workspace takes a turn here.
    runtime::StreamOrder& workspaceOrder() const { return *workspaceOrder_; }

    void allocateWorkspace();

    /// Only enqueues. Calls that use its own workspace run one after the other, on any streams.
    void apply(backend::Queue& queue, const Operands& operands) const;

private:
    void prepareChirps();
    std::int64_t countersOffset() const;

    Device device_;
    PlanInfo info_;
    runtime::Executable executable_;
    std::optional<View> workspace_;
    std::unique_ptr<runtime::StreamOrder> workspaceOrder_ = std::make_unique<runtime::StreamOrder>();
    std::optional<View> chirps_;
};

using Planner = std::function<PlanInfo(const Target&)>;

/// The plan to try first: that for the device's stated limits, unless it goes beyond what the driver has
/// since allowed.
PlanInfo firstAttempt(const Device& device, const Planner& plan);

/// The plan to try after a rejection, under lower limits; nothing if no plan can be smaller.
std::optional<PlanInfo> nextAttempt(const Device& device, const Planner& plan, const PlanInfo& rejected,
                                    const backend::Allowance& allowance);

/// Compiles a plan for the device. Plans again, under lower limits, for as long as the driver rejects a
/// kernel for its resources.
template <class Compiled = CompiledPlan>
Compiled compileAccepted(const Device& device, const Planner& plan) {
    for (PlanInfo info = firstAttempt(device, plan);;) {
        try {
            return Compiled(device, info);
        } catch (const backend::KernelRejected& rejection) {
            const std::optional<PlanInfo> smaller = nextAttempt(device, plan, info, rejection.allowance);
            if (!smaller) {
                throw;
            }
            info = *smaller;
        }
    }
}

} // namespace gpuconv
