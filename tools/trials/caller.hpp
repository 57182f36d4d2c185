#pragma once

#include "trials/strided_array.hpp"

#include <gpuconv/convolution.hpp>

#include <functional>

namespace gpuconv::trials {

/// What a call applies: a plan, or without one a one-call function with the operand `prepared`.
struct Subject {
    const Convolution* plan = nullptr;
    StridedArray* prepared = nullptr;
    bool isAdjoint = false;
};

/// Makes a trial's calls, with its arrays where it wants them, on its stream and with its workspace. Every
/// array's memory comes back after a call, so that stray writes show.
class Caller {
public:
    Caller(const Trial& trial, const Device& device);

    /// Separate parts that are marked `unread` go as empty views.
    void setKernel(Convolution& plan, StridedArray& operand, const std::vector<bool>& unread) const;

    void setSpectrum(const Convolution& plan, StridedArray& spectrum, const SpectrumCheck& check) const;
    void getSpectrum(const Convolution& plan, StridedArray& spectrum, const SpectrumCheck& check) const;

    /// `from` and `to` may be one array.
    void apply(const Subject& subject, StridedArray& from, StridedArray& to,
               std::optional<std::int64_t> items) const;

private:
    void withViews(StridedArray& array, const std::function<void(const std::vector<View>&)>& use) const;
    ApplyOptions optionsFor(const Subject& subject, std::optional<std::int64_t> items) const;
    void callOnce(const Subject& subject, const View& from, const View& to,
                  const ApplyOptions& options) const;
    SpectrumOptions optionsFor(const SpectrumCheck& check) const;

    const Trial& trial_;
    const Device& device_;
    std::optional<Stream> stream_;
};

} // namespace gpuconv::trials
