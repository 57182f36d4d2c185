#pragma once

#include "fft/complex.hpp"
#include "fusion/plan/spectrum_layout.hpp"

#include <span>

namespace gpuconv::fusion {

/// Where a bin of a prepared kernel is, in a kernel under construction.
struct StoredBin {
    struct Mirror {
        int axis;
        ir::Value isMirrored;
    };

    /// In elements of the buffer, which may be pairs of bins.
    ir::Value index;

    /// Whether that is its own place, and along which axes it is that of its mirror image.
    ir::Value isOwn;
    std::vector<Mirror> mirrors;

    /// Moves along a mirrored axis, to the bin with these digits.
    void advance(const SpectrumLayout& spectrumLayout, int axis, std::span<const ir::Value> digits);
};

/// Reads and writes the bins of one entry, whose number tells its parities.
class SpectrumAccess {
public:
    SpectrumAccess(const SpectrumLayout& spectrumLayout, const Entries& entries, int buffer, ir::Value entry)
        : spectrumLayout_(spectrumLayout), entries_(entries), buffer_(buffer), entry_(entry) {}

    /// The bins of one element, or zeros where `condition` is false.
    std::vector<fft::Complex> load(const StoredBin& bin, ir::Value condition,
                                   ir::Reuse reuse = ir::Reuse::Likely) const;

    /// Does nothing for a bin that has no place of its own.
    void store(const StoredBin& bin, std::span<const fft::Complex> values) const;

private:
    ir::Value isImaginary() const;

    const SpectrumLayout& spectrumLayout_;
    const Entries& entries_;
    int buffer_;
    ir::Value entry_;
};

} // namespace gpuconv::fusion
