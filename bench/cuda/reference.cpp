#include "cuda/reference.hpp"

namespace gpuconv::bench {

namespace {

/// The tap of lag 0 on each axis.
Shape originOf(const Row& row) {
    Shape origin = row.grid;
    for (std::int64_t& n : origin) {
        n = row.form == Form::Open ? n - 1 : 0;
    }
    return origin;
}

} // namespace

Reference::Reference(const Row& row)
    : row_(row), batchPlan_(CUFFT_Z2Z, row.transformGrid(), row.batch),
      singlePlan_(CUFFT_Z2Z, row.transformGrid(), 1) {}

std::size_t Reference::workBytes() const {
    return std::max(batchPlan_.workBytes(), singlePlan_.workBytes());
}

void Reference::compute(const Storage& storage, void* workArea) const {
    batchPlan_.setWorkArea(workArea);
    singlePlan_.setWorkArea(workArea);

    const Array batch = storage.exactBatch(row_);
    const Array single = storage.exactSingle(row_);
    const Array& input = row_.form == Form::Bank ? single : batch;
    const Array& kernel = row_.form == Form::Bank ? batch : single;

    // With the kernel's origin turned to index 0, the outputs to keep are the leading corner.
    const double scale = 1 / static_cast<double>(volume(row_.transformGrid()));
    resample(storage.input(row_), input);
    resample(storage.kernel(row_), kernel, scale, originOf(row_));

    batchPlan_.run(batch.data, batch.data, CUFFT_FORWARD);
    singlePlan_.run(single.data, single.data, CUFFT_FORWARD);
    resample(kernel, storage.kernelSpectrum(row_));

    multiply(batch, single.data, batch.data);
    batchPlan_.run(batch.data, batch.data, CUFFT_INVERSE);
}

} // namespace gpuconv::bench
