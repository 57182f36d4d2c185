#include "cuda/cufft_peer.hpp"

#include "cuda/multiply_callback.hpp"

namespace gpuconv::bench {

namespace {

std::optional<LoadCallback> callbackFor(const Row& row, PeerKind kind, const Storage& storage,
                                        int architecture) {
    if (kind == PeerKind::Callback) {
        return multiplyCallback(row, storage.kernelSpectrum(row).data, architecture);
    }
    return std::nullopt;
}

} // namespace

CufftPeer::CufftPeer(const Row& row, PeerKind kind, const Storage& storage, int architecture)
    : padded_(row.isPadded()), multipliesApart_(kind == PeerKind::Cufft),
      multiply_(row.form == Form::Tensor ? multiplyByTensor : multiply),
      forward_(transformType(row.type, CUFFT_FORWARD), row.transformGrid(), row.inputItems()),
      inverse_(transformType(row.type, CUFFT_INVERSE), row.transformGrid(), row.outputItems(),
               callbackFor(row, kind, storage, architecture)),
      input_(storage.input(row)), output_(storage.output(row)), paddedInput_(storage.paddedInput(row)),
      paddedOutput_(storage.paddedOutput(row)) {
    // A complex spectrum fits where its inverse goes, so that transform is in place.
    Array spectrum = storage.spectrum(row);
    if (row.isComplex()) {
        spectrum.data = padded_ ? paddedOutput_.data : output_.data;
    }
    product_ = spectrum.data;

    // Only a bank and a tensor's callback need the input's spectrum apart from the product.
    const bool isKept = row.form == Form::Bank || (keepsInputSpectrum(row) && !multipliesApart_);
    const Array inputSpectrum = isKept ? storage.keptSpectrum(row) : spectrum;
    const Array kernelSpectrum = storage.kernelSpectrum(row);
    inputSpectrum_ = inputSpectrum.data;
    many_ = row.form == Form::Bank ? kernelSpectrum : inputSpectrum;
    one_ = row.form == Form::Bank ? inputSpectrum.data : kernelSpectrum.data;
}

std::size_t CufftPeer::workBytes() const {
    return std::max(forward_.workBytes(), inverse_.workBytes());
}

void CufftPeer::prepare(void* workArea) const {
    forward_.setWorkArea(workArea);
    inverse_.setWorkArea(workArea);
    if (padded_) {
        resample(input_, paddedInput_, 0);
    }
}

void CufftPeer::run() const {
    if (padded_) {
        copyCorner(input_, paddedInput_);
    }
    forward_.run(padded_ ? paddedInput_.data : input_.data, inputSpectrum_, CUFFT_FORWARD);
    if (multipliesApart_) {
        multiply_(many_, one_, product_);
    }
    inverse_.run(product_, padded_ ? paddedOutput_.data : output_.data, CUFFT_INVERSE);
    if (padded_) {
        copyCorner(paddedOutput_, output_);
    }
}

} // namespace gpuconv::bench
