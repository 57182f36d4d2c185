#pragma once

#include "fusion/codegen/accumulator.hpp"
#include "fusion/codegen/kernel_builder.hpp"
#include "fusion/codegen/tabulation.hpp"

namespace gpuconv::fusion {

/// A pass in a kernel under construction.
struct PassContext {
    PassContext(KernelBuilder& kernel, const Pass& passToLower, fft::TwiddleTable& twiddleTable)
        : kernel(kernel), builder(kernel.builder), pass(passToLower), twiddles(twiddleTable),
          tabulation(pass, twiddleTable) {}

    ir::Scalar scalar() const { return scalarOf(pass.type); }
    fft::Complex constant(std::complex<double> value) const {
        return {builder.real(value.real(), scalar()), builder.real(value.imag(), scalar())};
    }

    KernelBuilder& kernel;
    ir::Builder& builder;
    const Pass& pass;
    fft::TwiddleTable& twiddles;
    Tabulation tabulation;

    std::map<const Node*, ir::Value> totals; ///< For the butterfly that is being loaded.
    std::vector<Accumulator> spareSums; ///< Declared before the loop over runs, for the running writes in it.
};

} // namespace gpuconv::fusion
