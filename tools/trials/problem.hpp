#pragma once

#include "trials/exact_array.hpp"
#include "trials/trial.hpp"

namespace gpuconv::trials {

/// The shortest range that holds both.
Range hull(Range a, Range b);

/// A convolved axis has `y[i] = sum_t h(t) * x[i - t]` over the lags t, for each i in the window. To
/// correlate is to take `conj h(-t)` for `h(t)`.
struct Axis {
    bool convolved = false;
    std::int64_t samples = 1;  ///< The input's extent.
    std::int64_t elements = 1; ///< The kernel's extent.
    Range window;              ///< The output has every `down`-th of these.

    Mode mode = Mode::Full;
    Boundary boundary = Boundary::Zero;
    Lags order = Lags::Ascending;
    Range lags;            ///< Of the taps, with those that a parity gives.
    bool periodic = false; ///< Whether promises hold modulo the number of taps.
    std::int64_t grid = 0; ///< The length of spectra, or 0 if it is not fixed.

    std::vector<int> parity; ///< Of each entry: 1 for even, -1 for odd, 0 for none.

    // Samples lie `up` positions apart, and taps `dilation` lags, with zeros between them.
    std::int64_t up = 1;
    std::int64_t down = 1;
    std::int64_t dilation = 1;

    bool hasSteps() const { return up * down * dilation > 1; }

    /// The positions from the first sample to the last.
    std::int64_t span() const { return (samples - 1) * up + 1; }

    /// The output's extent.
    std::int64_t outputs() const { return (window.count + down - 1) / down; }

    bool hasTap(std::int64_t lag) const { return lags.contains(lag) && (lag - lags.first) % dilation == 0; }

    std::int64_t lagOf(std::int64_t element) const;

    /// The element that gives a lag among `lags`.
    std::int64_t elementOf(std::int64_t lag) const;
};

/// What a trial means, by docs/conventions.md and docs/kernels.md.
///
/// A matrix has two axes in place of the channel axis, along which the input is 1 by I, the output O by 1,
/// and the kernel O by I, or its entries by 1 for a triangle.
struct Problem {
    explicit Problem(const Trial& trial);

    Shape inputShape() const;
    Shape kernelShape() const;
    Shape outputShape() const;
    std::vector<bool> convolved() const;

    /// The output's shape as the spec gives it, with one channel axis.
    Shape publicOutputShape() const;

    /// The axis that a spec's axis number names.
    const Axis& axisNumbered(int number) const { return axes[positionOf(number)]; }

    bool isTriangle() const { return matrix == Matrix::Symmetric || matrix == Matrix::Hermitian; }

    /// The place of an entry in the kernel.
    std::int64_t entryOf(std::int64_t row, std::int64_t column) const;

    /// The entry that an element of the kernel belongs to.
    std::int64_t entryAt(const Index& element) const;

    /// Whether the kernel must have a symmetry.
    bool hasPromises() const;

    /// The lags that any entry has, after those of a Hermitian matrix's lower half are reversed.
    Range matrixLags(const Axis& axis) const;

    /// The t for which the sum reads `x[i - t]`.
    Range delays(const Axis& axis) const;

    /// The positions that the sum reads.
    Range reach(const Axis& axis) const;

    /// The positions of the input, and of as much of its boundary as the sum reads.
    Range needed(const Axis& axis) const;

    /// The positions that a fixed grid holds.
    Range held(const Axis& axis) const;

    /// The shortest grid on which these delays alias no sample into the window.
    std::int64_t shortestGrid(const Axis& axis, Range delays) const;

    /// Whether some fixed grid is so short that it leaves out taps, which reach no output.
    bool dropsTaps() const;

    /// Whether every tap along every axis meets a sample on its way to the window.
    bool usesEveryTap() const;

    std::vector<Axis> axes;
    std::optional<Matrix> matrix;
    int rowAxis = 0; ///< That of the columns follows it.
    std::vector<bool> absent;
    bool correlate;
    Exact constant;
    bool real;      ///< Whether the spectrum is half of one, as of real operands.
    bool fillsGrid; ///< Whether a boundary fills a fixed grid.
    bool ignoresZeroTaps;
    bool isSpoiled; ///< Whether the operands may hold values that are not finite.

private:
    int positionOf(int number) const;
    void addAxes(const Trial& trial);
    void addPromises(const Trial& trial);

    int rank_ = 0;
};

} // namespace gpuconv::trials
