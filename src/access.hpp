#pragma once

#include "runtime/open_device.hpp"

#include <gpuconv/device.hpp>
#include <gpuconv/plan_info.hpp>
#include <gpuconv/view.hpp>

namespace gpuconv {

struct Device::State {
    std::shared_ptr<runtime::OpenDevice> open;
    DeviceInfo info;
    Target target; ///< With the limits of `info`.
};

namespace detail {

struct DeviceMemory {
    Device device;
    std::unique_ptr<backend::Memory> allocation;
};

/// The library's way into its public classes.
struct Access {
    using SpecState = ConvolutionSpec::State;
    using InfoState = PlanInfo::State;

    static const Device::State& state(const Device& device) { return *device.state_; }
    static const SpecState& state(const ConvolutionSpec& spec) { return *spec.state_; }
    static const InfoState& state(const PlanInfo& info) { return *info.state_; }
    static PlanInfo planInfo(std::shared_ptr<const InfoState> state) { return PlanInfo(std::move(state)); }

    static View deviceView(const Device& device, std::unique_ptr<backend::Memory> allocation, Type type,
                           std::int64_t size) {
        View view(nullptr, type, 0);
        view.memory_ = std::make_shared<DeviceMemory>(DeviceMemory{device, std::move(allocation)});
        view.size_ = size;
        return view;
    }

    /// Null for a view of host memory.
    static const DeviceMemory* memory(const ConstView& view) { return view.memory_.get(); }

    static backend::Binding binding(const ConstView& view) {
        return {view.memory_->allocation.get(), view.offset_ * sizeOf(view.type_)};
    }

    static const std::byte* host(const ConstView& view) {
        return static_cast<const std::byte*>(view.host_) + view.offset_ * sizeOf(view.type_);
    }

    static std::byte* host(const View& view) { return const_cast<std::byte*>(host(ConstView(view))); }
};

} // namespace detail
} // namespace gpuconv
