#pragma once

#include <gpuconv/apply_options.hpp>
#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/device.hpp>
#include <gpuconv/plan_info.hpp>
#include <gpuconv/view.hpp>

#include <memory>

namespace gpuconv {

/// A convolution planned and compiled for one device: `conv.setKernel(k).apply(in, out)`.
///
/// A call that throws for its arguments has launched nothing. A plan may be destroyed while work that it
/// submitted is in flight, but must outlive work that the caller captured or recorded.
class Convolution {
public:
    /// Checks the spec, then plans, compiles and allocates all that `apply` needs.
    Convolution(const Device& device, const ConvolutionSpec& spec);

    Convolution(Convolution&& other) noexcept;
    Convolution& operator=(Convolution&& other) noexcept;
    ~Convolution();

    /// Transforms the taps and keeps their spectrum, but no reference to `kernel`. Not thread-safe.
    Convolution& setKernel(const ConstView& kernel);
    Convolution& setKernel(const ConstView& kernel, const Stream& stream);

    /// Convolves `input` into `output`. With both in device memory it only enqueues. Host memory is staged,
    /// and a host output is complete on return.
    ///
    /// The input is never written, unless the spec says `inPlace` and both views start at the same element.
    /// Any other sharing of elements is refused; interleaved views that share none are fine.
    void apply(const ConstView& input, const View& output, const ApplyOptions& options = {}) const;

    PlanInfo info() const;

private:
    struct State;

    State& state() const;

    std::unique_ptr<State> state_;
};

} // namespace gpuconv
