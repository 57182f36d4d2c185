#pragma once

#include "planning.hpp"
#include "runtime/executable.hpp"

#include <gpuconv/buffer.hpp>

namespace gpuconv {

/// A spec planned, compiled and allocated on a device. Its views are device memory, and its calls only
/// enqueue.
class CompiledPlan {
public:
    /// Plans again, under lower limits, for as long as the driver rejects a kernel for its resources.
    CompiledPlan(const Device& device, const CheckedSpec& spec);

    const Device& device() const { return device_; }
    const PlanInfo& info() const { return compiled_.info; }

    void prepare(backend::Queue& queue, const ConstView& taps) const;

    /// With no `workspace` it uses its own.
    void apply(backend::Queue& queue, const ConstView& input, const View& output,
               const std::optional<View>& workspace, std::int64_t items) const;

private:
    struct Compiled {
        PlanInfo info;
        runtime::Executable executable;
    };

    static Compiled compile(const Device& device, const CheckedSpec& spec);

    Device device_;
    Compiled compiled_;
    std::optional<View> workspace_;
};

} // namespace gpuconv
