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
    /// Makes a plan that is free to choose its schedule. If the spec has a filter, the plan gets a
    /// `PreparedFilter` of its own, with no taps yet.
    DevicePlan(const Device& device, CheckedSpec spec, const Settings& settings);

    /// Makes a plan that shares a filter which was prepared for another plan, and so must follow that plan's
    /// transform. The spec must already have been fitted to the filter, by `CheckedSpec::fitTo`.
    DevicePlan(std::shared_ptr<PreparedFilter> filter, CheckedSpec fitted);

    const std::shared_ptr<const JobPlan>& plan() const { return job_.plan; }
    const std::shared_ptr<PreparedFilter>& filter() const;
    std::unique_ptr<DevicePlan> adjoint() const;

    void setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream);

    /// Replaces the plan's filter with `other`. Throws `InvalidArgument` unless `other` is on the same
    /// device, is for the same problem apart from its operations, and stores its spectrum in the same layout.
    void setFilter(const std::shared_ptr<PreparedFilter>& other);

    void apply(std::span<const ConstView> inputs, std::span<const ConstView> outputs,
               const ApplyOptions& options);

private:
    /// Throws `InvalidState` if the spec has no filter. `call` names the public function in the message.
    void requireFilter(std::string_view call) const;

    /// Like `requireFilter`, but also throws `LimitExceeded` if the plan streams its arrays in pieces.
    void requireWhole(std::string_view call) const;

    Device device_;
    CheckedSpec spec_;
    CompiledJob job_;
    std::shared_ptr<PreparedFilter> filter_; ///< Null if the spec has no filter.
    std::optional<Streaming> streaming_;     ///< Set if the arrays do not fit on the device.
};

using detail::DevicePlan;

} // namespace gpuconv
