#include <gpuconv/mpi.hpp>

#include "distributed/plan.hpp"
#include "mpi/network.hpp"
#include "support/hidden.hpp"

#include <gpuconv/error.hpp>

namespace gpuconv::mpi {
namespace {

template <class State>
State& unlessMoved(const std::unique_ptr<State>& state, const std::string& name) {
    if (!state) {
        throw Error(ErrorCode::InvalidState, "this " + name + " has been moved from");
    }
    return *state;
}

} // namespace

struct GPUCONV_HIDDEN DistributedConvolution::State : distributed::Plan {
    using Plan::Plan;
};

struct GPUCONV_HIDDEN DistributedFft::State : distributed::Plan {
    using Plan::Plan;
};

DistributedConvolution::DistributedConvolution(MPI_Comm comm, const Device& device,
                                               const ConvolutionSpec& spec,
                                               const DistributionOptions& options)
    : state_(std::make_unique<State>(std::make_unique<MpiNetwork>(comm), device, spec, options)) {}

DistributedConvolution::DistributedConvolution(DistributedConvolution&& other) noexcept = default;
DistributedConvolution& DistributedConvolution::operator=(DistributedConvolution&& other) noexcept = default;
DistributedConvolution::~DistributedConvolution() = default;

DistributedConvolution::State& DistributedConvolution::state() const {
    return unlessMoved(state_, "DistributedConvolution");
}

DistributedConvolution& DistributedConvolution::setKernel(const ConstView& taps) & {
    state().setKernel({&taps, 1}, std::nullopt);
    return *this;
}

DistributedConvolution& DistributedConvolution::setKernel(const ConstView& taps, const Stream& stream) & {
    state().setKernel({&taps, 1}, stream);
    return *this;
}

DistributedConvolution& DistributedConvolution::setKernel(const std::vector<ConstView>& entries) & {
    state().setKernel(entries, std::nullopt);
    return *this;
}

DistributedConvolution& DistributedConvolution::setKernel(const std::vector<ConstView>& entries,
                                                          const Stream& stream) & {
    state().setKernel(entries, stream);
    return *this;
}

void DistributedConvolution::apply(const ConstView& input, const View& output, const ApplyOptions& options) {
    const ConstView& result = output;
    state().apply({&input, 1}, {&result, 1}, options);
}

void DistributedConvolution::apply(const std::vector<ConstView>& inputs, const std::vector<View>& outputs,
                                   const ApplyOptions& options) {
    state().apply(inputs, std::vector<ConstView>(outputs.begin(), outputs.end()), options);
}

const DistributionInfo& DistributedConvolution::info() const& {
    return state().info();
}

DistributedFft::DistributedFft(MPI_Comm comm, const Device& device, const FftSpec& spec,
                               const DistributionOptions& options)
    : state_(std::make_unique<State>(std::make_unique<MpiNetwork>(comm), device, spec, options)) {}

DistributedFft::DistributedFft(DistributedFft&& other) noexcept = default;
DistributedFft& DistributedFft::operator=(DistributedFft&& other) noexcept = default;
DistributedFft::~DistributedFft() = default;

DistributedFft::State& DistributedFft::state() const {
    return unlessMoved(state_, "DistributedFft");
}

void DistributedFft::apply(const ConstView& input, const View& output, const ApplyOptions& options) {
    const ConstView& result = output;
    state().apply({&input, 1}, {&result, 1}, options);
}

void DistributedFft::apply(const std::vector<ConstView>& inputs, const std::vector<View>& outputs,
                           const ApplyOptions& options) {
    state().apply(inputs, std::vector<ConstView>(outputs.begin(), outputs.end()), options);
}

const DistributionInfo& DistributedFft::info() const& {
    return state().info();
}

} // namespace gpuconv::mpi
