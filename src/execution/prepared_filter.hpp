#pragma once

#include "execution/spectrum_transfer.hpp"

#include <gpuconv/prepared_kernel.hpp>

#include <atomic>
#include <map>

namespace gpuconv {

/// What all handles to one `PreparedKernel` share: the stored spectrum, and the programs that write it.
struct detail::PreparedFilter {
    /// Allocates the spectrum. `plan` is the plan of the spec `checked`, or of a piece of it, and `compiled`
    /// is its program that prepares the filter.
    PreparedFilter(Device ofPlan, CheckedSpec checked, std::shared_ptr<const JobPlan> plan,
                   runtime::CompiledProgram compiled);

    /// Transforms the taps into the stored spectrum. It borrows the workspace of `lender`, if that is large
    /// enough. If any taps are in host memory, it waits for the device.
    void setTaps(std::span<const ConstView> views, const std::optional<Stream>& stream,
                 const runtime::CompiledProgram* lender = nullptr);

    /// Sets the stored spectrum from the caller's natural one, or writes it there, as `direction` says. The
    /// first transfer of each kind compiles its program.
    void transferSpectrum(const ConstView& natural, const SpectrumOptions& options,
                          SpectrumDirection direction);

    /// Throws `InvalidState`, naming the call, if there are no taps yet.
    void requireSet(std::string_view call) const;

    Device device;
    CheckedSpec spec;
    std::shared_ptr<const JobPlan> owner; ///< The plan that chose the spectrum's layout.
    runtime::CompiledProgram prepare;
    View spectrum;
    runtime::StreamOrder order;      ///< Orders the calls that read or write the spectrum.
    std::atomic<bool> isSet = false; ///< Whether the filter has been given taps or a spectrum.

private:
    /// The programs that `transferSpectrum` has compiled. The key is the direction, whether the natural
    /// spectrum is centred, and its type.
    std::map<std::tuple<SpectrumDirection, bool, Type>, runtime::CompiledProgram> transfers_;
};

using detail::PreparedFilter;

} // namespace gpuconv
