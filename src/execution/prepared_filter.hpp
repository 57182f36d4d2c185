#pragma once

#include "execution/spectrum_transfer.hpp"

#include <gpuconv/prepared_kernel.hpp>

#include <atomic>
#include <map>

namespace gpuconv {

/// What all handles to one `PreparedKernel` share: the stored spectrum, and the programs that write it.
struct detail::PreparedFilter {
    /// `plan` is that of `checked`, or of a piece of it.
    PreparedFilter(Device ofPlan, CheckedSpec checked, std::shared_ptr<const JobPlan> plan,
                   runtime::CompiledProgram compiled);

    /// It may borrow the workspace of `lender`.
    void setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream,
                 const runtime::CompiledProgram* lender = nullptr);

    void transferSpectrum(const ConstView& natural, const SpectrumOptions& options,
                          SpectrumDirection direction);

    /// Throws `InvalidState`, naming the call, if there are no taps yet.
    void requireSet(std::string_view call) const;

    Device device;
    CheckedSpec spec;
    std::shared_ptr<const JobPlan> owner; ///< The plan that chose the spectrum's layout.
    runtime::CompiledProgram prepare;
    View spectrum;
    runtime::StreamOrder order; ///< Orders the calls that read or write the spectrum.
    std::atomic<bool> isSet = false;

private:
    /// By direction, by whether the spectrum is centred, and by its type.
    std::map<std::tuple<SpectrumDirection, bool, Type>, runtime::CompiledProgram> transfers_;
};

using detail::PreparedFilter;

} // namespace gpuconv
