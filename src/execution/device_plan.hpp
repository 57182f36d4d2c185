#pragma once

#include "execution/prepared_filter.hpp"
#include "execution/streaming.hpp"
#include "spec/spec_state.hpp"

#include <gpuconv/convolution.hpp>

namespace gpuconv {

/// A spec planned and compiled for one device, and its calls. It is all that a `Convolution` or an `Fft`
/// holds.
class detail::DevicePlan {
public:
    /// Plans freely. If the spec has a kernel, the plan gets one of its own, with no taps yet.
    DevicePlan(const Device& device, CheckedSpec spec, const Settings& settings);

    /// Plans for a kernel that was prepared for another plan. The spec has been fitted to it.
    DevicePlan(std::shared_ptr<PreparedFilter> filter, CheckedSpec fitted);

    const std::shared_ptr<const JobPlan>& plan() const { return job_.plan; }
    const std::shared_ptr<PreparedFilter>& filter() const;
    std::unique_ptr<DevicePlan> adjoint() const;

    void setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream);

    /// Throws `InvalidArgument` unless the kernel is stored just as the plan's own.
    void setFilter(const std::shared_ptr<PreparedFilter>& other);

    void apply(std::span<const ConstView> inputs, std::span<const ConstView> outputs,
               const ApplyOptions& options);

private:
    void requireFilter(std::string_view call) const;
    void requireWhole(std::string_view call) const;

    Device device_;
    CheckedSpec spec_;
    CompiledJob job_;
    std::shared_ptr<PreparedFilter> filter_; ///< Null if the spec has no kernel.
    std::optional<Streaming> streaming_;     ///< Set if the arrays do not fit on the device.
};

using detail::DevicePlan;

} // namespace gpuconv
