#pragma once

#include "cuda/fft_plan.hpp"
#include "cuda/storage.hpp"

namespace gpuconv::bench {

/// A row's result through complex double transforms, whatever its type.
class Reference {
public:
    explicit Reference(const Row& row);

    std::size_t workBytes() const;

    /// Leaves the result in `exactBatch`. On the way it writes the peers' `kernelSpectrum`, scale included.
    void compute(const Storage& storage, void* workArea) const;

private:
    Row row_;
    FftPlan batchPlan_;
    FftPlan singlePlan_;
};

} // namespace gpuconv::bench
