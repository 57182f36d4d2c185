#pragma once

#include "fusion/problem/problem.hpp"

namespace gpuconv::fusion {

/// A spectrum of a problem's kernel as it crosses the API: dense, on the fixed grid.
struct NaturalSpectrum {
    enum class Order { Natural, Centred };

    /// The problem has the axes of its spec.
    NaturalSpectrum(const Problem& problem, Order order, Type type);

    std::vector<Line> lines; ///< For each axis. The index of a term is its frequency.
    int halvedAxis = -1;     ///< Of real data.
    Type type;
};

/// The problem with dense taps for a kernel: those that are prepared, or one period of them.
Problem withDenseTaps(Problem problem);

/// The transforms that take the dense taps to their spectrum, and back.
Problem tapsToSpectrum(const Problem& dense, const NaturalSpectrum& spectrum);
Problem spectrumToTaps(const Problem& dense, const NaturalSpectrum& spectrum);

} // namespace gpuconv::fusion
