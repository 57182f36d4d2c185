#pragma once

#include "fusion/planner.hpp"
#include "runtime/open_device.hpp"
#include "support/hidden.hpp"

#include <gpuconv/apply_options.hpp>
#include <gpuconv/device.hpp>
#include <gpuconv/distribution.hpp>
#include <gpuconv/fft.hpp>
#include <gpuconv/plan_info.hpp>
#include <gpuconv/prepared_kernel.hpp>
#include <gpuconv/view.hpp>

namespace gpuconv {

struct GPUCONV_HIDDEN Device::State {
    std::shared_ptr<runtime::OpenDevice> open;
    DeviceInfo info;
    Target target; ///< With the limits of `info`.

    /// Tests set this to run schedules that no estimate would pick.
    fusion::Chooser chooser = nullptr;
};

struct GPUCONV_HIDDEN Stream::State {
    Device device;
    std::unique_ptr<backend::Queue> queue;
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
    using KernelState = PreparedKernel::State;
    using FftState = FftSpec::State;
    using ExprState = Expr::State;
    using SampleState = Sample::State;
    using ArrayState = Array::State;
    using ArgmaxState = ArgmaxOptions::State;

    static const Device::State& state(const Device& device) { return *device.state_; }
    static const SpecState& state(const ConvolutionSpec& spec) { return *spec.state_; }
    static const InfoState& state(const PlanInfo& info) { return *info.state_; }
    static PlanInfo planInfo(std::shared_ptr<const InfoState> state) { return PlanInfo(std::move(state)); }

    static const std::shared_ptr<KernelState>& state(const PreparedKernel& kernel) { return kernel.state_; }
    static PreparedKernel preparedKernel(std::shared_ptr<KernelState> state) {
        return PreparedKernel(std::move(state));
    }
    static const std::optional<Stream>& stream(const SpectrumOptions& options) { return options.stream_; }
    static bool isCentred(const SpectrumOptions& options) { return options.centred_; }

    static const FftState& state(const FftSpec& spec) { return *spec.state_; }
    static const ExprState& state(const Expr& expr) { return *expr.state_; }
    static Expr expr(std::shared_ptr<const ExprState> state) { return Expr(std::move(state)); }
    static SampleState& state(const Sample& sample) { return sample.state_; }
    static const ArrayState& state(const Array& array) { return *array.state_; }
    static const ArgmaxState* state(const ArgmaxOptions& options) { return options.state_.get(); }
    static const auto& arrays(const ApplyOptions& options) { return options.arrays_; }
    static const auto& parameters(const ApplyOptions& options) { return options.parameters_; }

    static SpecState& edit(ConvolutionSpec& spec) { return spec.edit(); }
    static FftState& edit(FftSpec& spec) { return spec.edit(); }

    struct DistributionState {
        std::array<std::optional<std::int64_t>, 3> counts; ///< Of the input, the kernel and the output.
        std::optional<int> pieces;
        std::optional<Transfer> transfer;
    };
    static DistributionState state(const DistributionOptions& options) {
        return {{options.input_, options.kernel_, options.output_}, options.pieces_, options.transfer_};
    }

    /// Gives its values, and whether there is one for each channel.
    template <class Context>
    static std::pair<std::vector<Expr>, bool> run(const Operation<Context>& operation, SampleState& state) {
        const auto result = operation.run_(Bin(state));
        if (const Expr* value = std::get_if<Expr>(&result)) {
            return {{*value}, false};
        }
        return {std::get<std::vector<Expr>>(result), true};
    }

    /// A handle to a device that the caller opened. Its id is the back end's name and ":borrowed".
    static Device borrowedDevice(std::string_view backendName, const backend::Description& description,
                                 std::unique_ptr<backend::Device> opened);

    static Device device(Device::State state) {
        return Device(std::make_shared<Device::State>(std::move(state)));
    }

    static double seconds(const TuningOptions& options) { return options.seconds_; }
    static std::optional<std::int64_t> memoryBytes(const TuningOptions& options) {
        return options.memoryBytes_;
    }
    static bool measuresAgain(const TuningOptions& options) { return options.again_; }
    static const auto& report(const TuningOptions& options) { return options.report_; }

    static backend::Device& backend(const Device& device) { return *device.state_->open->backend; }

    /// Throws `InvalidArgument` unless the device is one of that back end.
    static void requireBackend(const Device& device, std::string_view backendName);

    static Stream stream(const Device& device, std::unique_ptr<backend::Queue> queue) {
        return Stream(std::make_shared<Stream::State>(Stream::State{device, std::move(queue)}));
    }

    static const Stream::State& state(const Stream& stream) { return *stream.state_; }
    static const std::optional<Stream>& stream(const ApplyOptions& options) { return options.stream_; }
    static const std::optional<View>& workspace(const ApplyOptions& options) { return options.workspace_; }
    static std::optional<std::int64_t> batch(const ApplyOptions& options) { return options.batch_; }

    /// All of an allocation. `subview` gives a part.
    static View deviceView(const Device& device, std::unique_ptr<backend::Memory> allocation, Type type,
                           std::int64_t size) {
        View view(nullptr, type, 0);
        view.memory_ = std::make_shared<DeviceMemory>(DeviceMemory{device, std::move(allocation)});
        view.size_ = size;
        return view;
    }

    static bool isContainer(const ConstView& view) { return view.isContainer_; }

    static void markAsCopy(View& copy, const ConstView& original) {
        copy.isContainer_ = original.isContainer_;
    }

    /// Null for a view of host memory.
    static const DeviceMemory* memory(const ConstView& view) { return view.memory_.get(); }

    static backend::Binding binding(const ConstView& view) {
        return {view.memory_->allocation.get(), view.offset_ * sizeOf(view.type_)};
    }

    static const std::byte* host(const ConstView& view) {
        return static_cast<const std::byte*>(view.host_) + view.offset_ * sizeOf(view.type_);
    }

    /// Of a view that the caller gave as a `View`.
    static std::byte* hostToWrite(const ConstView& view) { return const_cast<std::byte*>(host(view)); }
};

} // namespace detail
} // namespace gpuconv
