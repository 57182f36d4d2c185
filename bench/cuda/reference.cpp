#include "cuda/reference.hpp"

namespace gpuconv::bench {

Reference::Reference(const Row& row, const Storage& storage)
    : row_(row), storage_(storage),
      resultPlan_(CUFFT_Z2Z, row.transformGrid(), storage.exactResult(row).items) {
    if (!row.isTransform()) {
        factorPlan_.emplace(CUFFT_Z2Z, row.transformGrid(), storage.exactFactor(row).items);
    }
}

std::size_t Reference::workBytes() const {
    return std::max(resultPlan_.workBytes(), factorPlan_ ? factorPlan_->workBytes() : 0);
}

void Reference::compute(void* workArea) const {
    resultPlan_.setWorkArea(workArea);
    if (factorPlan_) {
        factorPlan_->setWorkArea(workArea);
        convolve(*factorPlan_);
    } else if (row_.form == Form::Forward) {
        transform(storage_.input(row_));
    } else {
        // The samples are the result, and the input is their spectrum with the inverse's scale.
        const Array samples = storage_.output(row_);
        const Array result = storage_.exactResult(row_);
        transform(samples);
        resample(result, storage_.input(row_), 1 / static_cast<double>(volume(row_.grid)));
        resample(samples, result);
    }
}

/// The half spectrum of real samples is the leading corner of the result.
void Reference::transform(const Array& samples) const {
    const Array result = storage_.exactResult(row_);
    fillRandom(samples, Operand::Input);
    resample(samples, result);
    resultPlan_.run(result.data, result.data, CUFFT_FORWARD);
}

void Reference::convolve(const FftPlan& factorPlan) const {
    fillRandom(storage_.input(row_), Operand::Input);
    fillRandom(storage_.kernel(row_), Operand::Kernel);

    const Array result = storage_.exactResult(row_);
    const Array factor = storage_.exactFactor(row_);
    const Array& input = row_.form == Form::Bank ? factor : result;
    const Array& kernel = row_.form == Form::Bank ? result : factor;

    // With the kernel's origin turned to index 0, the outputs to keep are the leading corner.
    const double scale = 1 / static_cast<double>(volume(row_.transformGrid()));
    resample(storage_.input(row_), input);
    resample(storage_.kernel(row_), kernel, scale, row_.origin());

    resultPlan_.run(result.data, result.data, CUFFT_FORWARD);
    factorPlan.run(factor.data, factor.data, CUFFT_FORWARD);
    resample(kernel, storage_.kernelSpectrum(row_));

    (row_.form == Form::Tensor ? multiplyByTensor : multiply)(result, factor.data, result.data);
    resultPlan_.run(result.data, result.data, CUFFT_INVERSE);
}

} // namespace gpuconv::bench
