#pragma once

#include "distributed/network.hpp"

#include <gpuconv/apply_options.hpp>
#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/distribution.hpp>
#include <gpuconv/fft.hpp>

#include <memory>
#include <variant>

namespace gpuconv::distributed {

/// Implements `DistributedConvolution` and `DistributedFft` of `gpuconv/mpi.hpp`, on any `Network`. It is
/// exported only for the library `gpuconv::mpi`. The constructor, `setKernel` and `apply` are collective.
class GPUCONV_API Plan {
public:
    Plan(std::unique_ptr<Network> network, const Device& device,
         const std::variant<ConvolutionSpec, FftSpec>& spec, const DistributionOptions& options);
    ~Plan();

    void setKernel(std::span<const ConstView> taps, const std::optional<Stream>& stream);
    void apply(std::span<const ConstView> inputs, std::span<const ConstView> outputs,
               const ApplyOptions& options);

    const DistributionInfo& info() const;

private:
    struct State;

    std::unique_ptr<State> state_;
};

} // namespace gpuconv::distributed
