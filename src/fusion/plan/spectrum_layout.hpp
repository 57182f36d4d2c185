#pragma once

#include "fusion/plan/grid.hpp"
#include "fusion/plan/schedule.hpp"

namespace gpuconv::fusion {

/// Where the bins of a prepared kernel lie: entry after entry, in each kernel after kernel. Strides count
/// bins.
///
/// A whole spectrum is row-major over its digits, but for those of the last pass, which come in the order
/// that threads read them. The pass that prepares it can permute those in place.
///
/// A compact spectrum is real, or has mirrored axes. Along those, the last digit, which is the most
/// significant one of the frequency, comes first and stops halfway.
struct SpectrumLayout {
    SpectrumLayout(const Problem& problem, const Grid& grid, const Schedule& schedule);

    struct Digit {
        int axis = 0;
        fft::Butterfly butterfly;
        std::int64_t weight = 1; ///< In the position along the axis.
        std::int64_t stride = 0;

        bool operator==(const Digit&) const = default;
    };

    struct Axis {
        std::int64_t stride = 0; ///< Unless it is transformed.
        std::int64_t taps = 0;   ///< Positive if it counts those of a direct sum.
        bool isMirrored = false;
        bool isSymmetric = false;

        bool operator==(const Axis&) const = default;
    };

    /// For the digit of this weight, or for several from that one up.
    std::int64_t strideOf(int axis, std::int64_t weight) const;

    std::int64_t entryBytes() const { return entryBins * sizeOf(type); }

    std::vector<Digit> digits; ///< One for each factor of the schedule.
    std::vector<Axis> axes;    ///< Of the grid.
    Type type;
    bool isCompact = false;
    bool isMatrix = false; ///< Its entries are those of `Entries`. Else any channels are a batch.

    /// Two neighbours along the last digit may be loaded as one. Its stride is then that of such pairs.
    int binsPerElement = 1;

    std::int64_t filterBins = 1;
    std::int64_t entryBins = 1;
    std::int64_t bytes = 0;
    double scale = 1; ///< Of a stored bin, over the plain transform of the taps.

    bool operator==(const SpectrumLayout&) const = default;

private:
    void layOutAxes(const Grid& grid);
    void permuteLastPass(const Schedule& schedule);
};

} // namespace gpuconv::fusion
