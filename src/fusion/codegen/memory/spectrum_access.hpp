#pragma once

#include "fft/complex.hpp"
#include "fusion/plan/spectrum_layout.hpp"

#include <span>

namespace gpuconv::fusion {

/// Where a bin of a filter lies in its stored spectrum, as IR values. Along a mirrored axis only half of the
/// bins are stored, and each of the others is read from its mirror image, at the opposite frequency.
struct StoredBin {
    struct Mirror {
        int axis;
        ir::Value isMirrored;
    };

    /// The index in the spectrum's buffer, whose elements may be pairs of bins.
    ir::Value index;

    /// Whether `index` is the bin's own place, and not that of another bin which is its mirror image.
    ir::Value isOwn;

    /// For each mirrored axis, whether `index` is that of the mirror image along it.
    std::vector<Mirror> mirrors;

    /// Moves from frequency 0 along a mirrored axis to the frequency with these digits, least significant
    /// first.
    void advance(const SpectrumLayout& spectrumLayout, int axis, std::span<const ir::Value> digits);
};

/// Reads and writes the stored bins of one entry of the filter. The entry's number gives its parities, which
/// decide the signs of mirror images, and whether a bin that is stored as a real is imaginary.
class SpectrumAccess {
public:
    SpectrumAccess(const SpectrumLayout& spectrumLayout, const Entries& entries, int buffer, ir::Value entry)
        : spectrumLayout_(spectrumLayout), entries_(entries), buffer_(buffer), entry_(entry) {}

    /// Loads the one or two bins of an element, or gives zeros where `condition` is false.
    std::vector<fft::Complex> load(const StoredBin& bin, ir::Value condition,
                                   ir::Reuse reuse = ir::Reuse::Likely) const;

    /// Stores the bins of an element. It does nothing for a bin that has no place of its own.
    void store(const StoredBin& bin, std::span<const fft::Complex> values) const;

private:
    ir::Value isImaginary() const;

    const SpectrumLayout& spectrumLayout_;
    const Entries& entries_;
    int buffer_;
    ir::Value entry_;
};

} // namespace gpuconv::fusion
