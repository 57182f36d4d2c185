#include "cuda/reference.hpp"

namespace gpuconv::bench {

Reference::Reference(const Row& row, const Storage& storage)
    : row_(row), storage_(storage),
      resultPlan_(CUFFT_Z2Z, row.transformGrid(), storage.exactResult(row).items),
      factorPlan_(CUFFT_Z2Z, row.transformGrid(), storage.exactFactor(row).items) {}

std::size_t Reference::workBytes() const {
    return std::max(resultPlan_.workBytes(), factorPlan_.workBytes());
}

void Reference::compute(void* workArea) const {
    resultPlan_.setWorkArea(workArea);
    factorPlan_.setWorkArea(workArea);

    const Array result = storage_.exactResult(row_);
    const Array factor = storage_.exactFactor(row_);
    const Array& input = row_.form == Form::Bank ? factor : result;
    const Array& kernel = row_.form == Form::Bank ? result : factor;

    // With the kernel's origin turned to index 0, the outputs to keep are the leading corner.
    const double scale = 1 / static_cast<double>(volume(row_.transformGrid()));
    resample(storage_.input(row_), input);
    resample(storage_.kernel(row_), kernel, scale, row_.origin());

    resultPlan_.run(result.data, result.data, CUFFT_FORWARD);
    factorPlan_.run(factor.data, factor.data, CUFFT_FORWARD);
    resample(kernel, storage_.kernelSpectrum(row_));

    (row_.form == Form::Tensor ? multiplyByTensor : multiply)(result, factor.data, result.data);
    resultPlan_.run(result.data, result.data, CUFFT_INVERSE);
}

} // namespace gpuconv::bench
