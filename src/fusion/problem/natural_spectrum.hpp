#pragma once

#include "fusion/problem/problem.hpp"

namespace gpuconv::fusion {

/// The layout of a filter's spectrum as users give it or get it: a dense array of bins on the fixed grid.
struct NaturalSpectrum {
    /// `Natural` starts at frequency 0, as NumPy's `fft` does. `Centred` has it in the middle, as after
    /// `fftshift`.
    enum class Order { Natural, Centred };

    /// `problem` must have the axes of its spec, and so must not be canonical.
    NaturalSpectrum(const Problem& problem, Order order, Type type);

    std::vector<Line> lines; ///< For each axis. The index of a term is its frequency.
    int halvedAxis = -1;     ///< For real data, the axis that stops at half its length; otherwise -1.
    Type type;
};

/// The problem with its filter replaced by a dense array of taps, in the precision of its arithmetic. The
/// array holds the prepared lags, or one period along an axis where the filter is periodic.
Problem withDenseTaps(Problem problem);

/// The transforms that take the taps to their natural spectrum, and back. `dense` comes from `withDenseTaps`.
Problem tapsToSpectrum(const Problem& dense, const NaturalSpectrum& spectrum);
Problem spectrumToTaps(const Problem& dense, const NaturalSpectrum& spectrum);

} // namespace gpuconv::fusion
