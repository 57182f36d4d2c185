#pragma once

#include "fusion/codegen/accumulator.hpp"
#include "fusion/codegen/kernel_builder.hpp"
#include "fusion/codegen/tabulation.hpp"

namespace gpuconv::fusion {

/// The state that all parts of the code generator share while they lower one pass into a kernel.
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

    /// The value of each `Total` node for the butterfly that is being loaded. `Totals::provide` sets them.
    std::map<const Node*, ir::Value> totals;

    /// Sums that were declared before the loop over runs, so that they last from turn to turn. Each running
    /// write in that loop takes one.
    std::vector<Accumulator> spareSums;
};

} // namespace gpuconv::fusion
