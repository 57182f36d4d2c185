#pragma once

#include "planning.hpp"
#include "runtime/executable.hpp"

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
    std::int64_t items = 1;        ///< How many of the batch it takes; at least 1.
};

/// The passes of `apply`, compiled on a device.
class CompiledPlan {
public:
    CompiledPlan(const Device& device, PlanInfo info);

    const Device& device() const { return device_; }
    const PlanInfo& info() const { return info_; }
    const std::optional<View>& workspace() const { return workspace_; }

    void allocateWorkspace();

    /// Only enqueues.
    void apply(backend::Queue& queue, const Operands& operands) const;

private:
    Device device_;
    PlanInfo info_;
    runtime::Executable executable_;
    std::optional<View> workspace_;
};

/// Calls `compile` with a plan for the device. Plans again, under lower limits, for as long as the driver
/// rejects a kernel for its resources.
void compileAccepted(const Device& device, const std::function<PlanInfo(const Target&)>& plan,
                     const std::function<void(const PlanInfo&)>& compile);

} // namespace gpuconv
