#pragma once

#include <gpuconv/convolution.hpp>
#include <gpuconv/distribution.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace gpuconv {

/// A convolution whose batch is spread evenly over several devices of one process. Axis 0 must be a batch
/// axis. Operations see the indices of the whole batch.
class GPUCONV_API MultiDeviceConvolution {
public:
    MultiDeviceConvolution(const std::vector<Device>& devices, const ConvolutionSpec& spec);

    MultiDeviceConvolution(MultiDeviceConvolution&& other) noexcept;
    MultiDeviceConvolution& operator=(MultiDeviceConvolution&& other) noexcept;
    ~MultiDeviceConvolution();

    /// As in `Convolution`, with the whole arrays in host memory. The devices work at once, and the call
    /// returns when all are done. The options have only arrays and parameters.
    MultiDeviceConvolution& setKernel(const ConstView& taps) &;
    MultiDeviceConvolution& setKernel(const std::vector<ConstView>& entries) &;
    void apply(const ConstView& input, const View& output, const ApplyOptions& options = {}) const;
    void apply(const std::vector<ConstView>& inputs, const std::vector<View>& outputs,
               const ApplyOptions& options = {}) const;

    /// The items of the device at this place of the list.
    Slab slab(int device) const;

    /// Its plan for those, for arrays that stay on the devices. A device without items has none.
    Convolution& part(int device);

    // On a temporary, each setter returns the object itself, so that a reference to the result stays valid.

    MultiDeviceConvolution setKernel(const ConstView& taps) && { return std::move(setKernel(taps)); }
    MultiDeviceConvolution setKernel(const std::vector<ConstView>& entries) && {
        return std::move(setKernel(entries));
    }

private:
    struct State;

    State& state() const;

    std::unique_ptr<State> state_;
};

} // namespace gpuconv
