#pragma once

#include "execution/spectrum_transfer.hpp"
#include "support/hidden.hpp"

#include <gpuconv/prepared_kernel.hpp>

#include <atomic>
#include <map>

namespace gpuconv {

struct GPUCONV_HIDDEN PreparedKernel::State {
    /// `plan` is that of `checked`, or of a piece of it.
    State(CheckedSpec checked, const CompiledPlan& plan, CompiledTaps compiled);

    /// It may borrow the workspace of `lender`.
    void setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream,
                 const CompiledPlan* lender = nullptr);

    void transferSpectrum(const ConstView& natural, const SpectrumOptions& options,
                          SpectrumTransfer::Direction direction);

    void requireSet(std::string_view call) const;

    Device device;
    CheckedSpec spec;
    PlanInfo owner; ///< The plan that chose its layout.
    CompiledTaps prepare;
    View spectrum;
    runtime::StreamOrder order; ///< Of the spectrum, and of the memory that it is prepared in.
    std::atomic<bool> isSet = false;

private:
    std::map<std::tuple<SpectrumTransfer::Direction, bool, Type>, SpectrumTransfer> transfers_;
};

using KernelState = StateOf<PreparedKernel>;

} // namespace gpuconv
