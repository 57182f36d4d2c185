#include <gpuconv/prepared_kernel.hpp>

#include "execution/prepared_filter.hpp"

#include <gpuconv/convolution.hpp>

namespace gpuconv {

PreparedKernel::PreparedKernel(std::shared_ptr<PreparedFilter> state) : state_(std::move(state)) {}

PreparedKernel::PreparedKernel(const Device& device, const ConvolutionSpec& spec)
    : PreparedKernel(Convolution(device, ConvolutionSpec(spec).callerWorkspace()).kernel()) {}

PreparedKernel& PreparedKernel::setTaps(const ConstView& taps) & {
    state_->setTaps({&taps, 1}, std::nullopt);
    return *this;
}

PreparedKernel& PreparedKernel::setTaps(const ConstView& taps, const Stream& stream) & {
    state_->setTaps({&taps, 1}, stream);
    return *this;
}

PreparedKernel& PreparedKernel::setTaps(const std::vector<ConstView>& entries) & {
    state_->setTaps(entries, std::nullopt);
    return *this;
}

PreparedKernel& PreparedKernel::setTaps(const std::vector<ConstView>& entries, const Stream& stream) & {
    state_->setTaps(entries, stream);
    return *this;
}

PreparedKernel& PreparedKernel::setSpectrum(const ConstView& spectrum, const SpectrumOptions& options) & {
    state_->transferSpectrum(spectrum, options, SpectrumDirection::Import);
    return *this;
}

void PreparedKernel::getSpectrum(const View& spectrum, const SpectrumOptions& options) const {
    state_->transferSpectrum(spectrum, options, SpectrumDirection::Export);
}

} // namespace gpuconv
