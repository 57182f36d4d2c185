#pragma once

#include "cuda/fft_plan.hpp"
#include "cuda/storage.hpp"

namespace gpuconv::bench {

/// A row's result through complex double transforms, whatever its type.
class Reference {
public:
    /// `storage` must outlive it.
    Reference(const Row& row, const Storage& storage);

    std::size_t workBytes() const;

    /// Fills the operands, and leaves the result in `exactResult`. On the way it writes the peers'
    /// `kernelSpectrum`, scale included.
    void compute(void* workArea) const;

private:
    void transform(const Array& samples) const;
    void convolve(const FftPlan& factorPlan) const;

    Row row_;
    const Storage& storage_;
    FftPlan resultPlan_;
    std::optional<FftPlan> factorPlan_; ///< Only a convolution has one.
};

} // namespace gpuconv::bench
