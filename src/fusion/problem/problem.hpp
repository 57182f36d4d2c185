#pragma once

#include "fusion/problem/extent.hpp"
#include "fusion/problem/formula.hpp"
#include "fusion/problem/line.hpp"
#include "support/element_type.hpp"

#include <complex>
#include <optional>
#include <span>
#include <vector>

/// Here the kernel is whichever operand is prepared, and the input is the one that `apply` takes.
namespace gpuconv::fusion {

enum class Channel { None, Row, Column };

struct Axis {
    enum class Kind {
        Batch,
        Summed,    ///< A batch whose results are added up.
        Convolved, ///< y(t) = sum_u h(u) x(t - u), or conj(h(u)) x(t + u) in a correlation.
    };

    /// The output's terms are those that are kept. A triangle of entries lies along its rows alone.
    Line input;
    Line filter;
    Line output;

    Kind kind = Kind::Batch;
    Channel channel = Channel::None;
    int label = 0; ///< Its number in the spec, for descriptions and coordinates.
    Steps steps;   ///< Of each of the problem's coordinates. Only a `CanonicalProblem` has them.

    // Of an axis that is not convolved.
    Extent extent;
    std::int64_t spectrumStride = 0; ///< From one prepared kernel to the next, in whole kernels.

    // Of a convolved axis.
    int ordinal = 0;              ///< Its place among the convolved axes of the spec.
    Interval lags;                ///< Those of the kernel that are prepared. They include 0.
    std::int64_t grid = 0;        ///< The length of spectra that cross the API, if that is fixed.
    std::int64_t outputShift = 0; ///< How far the outputs have moved with the kernel.
    bool pinsOrigin = false;      ///< A symmetry or a spectrum refers to lag 0, so the kernel may not shift.
    bool isSymmetric = false;     ///< The prepared lags of each entry are even or odd.
    std::vector<int> oddEntries;  ///< In ascending order.

    bool isConvolved() const { return kind == Kind::Convolved; }

    /// That of either operand; 0 if neither has one.
    std::int64_t period() const { return std::max(input.period, filter.period); }

    bool operator==(const Axis&) const = default;
};

/// What holds for an array along all axes.
struct Operand {
    Type type = Type::Float32;
    bool isMatrix = false;
    bool isSeparate = false; ///< Each channel or entry has a buffer of its own.
    bool isConjugated = false;
    bool isPlanar = false;         ///< Its real and imaginary parts have a buffer each.
    bool hasMemory = true;         ///< Else every element is 1 before its function, and none is stored.
    bool dropsImaginary = false;   ///< From what is stored.
    std::complex<double> constant; ///< Of `Boundary::Constant`.
    std::optional<int> temporary;  ///< Its number, if the array is one of the job's `Temporaries`.
    bool isSliced = false;         ///< The workspace has room only for one slice of its batch.

    /// Applied to each element after its load, or before its store.
    std::shared_ptr<const Function> function;

    int planes() const { return isPlanar ? 2 : 1; }
    bool holdsComplex() const { return isPlanar || isComplex(type); }

    bool operator==(const Operand&) const = default;
};

/// The entries of the matrix operand are numbered by rows.
struct Mix {
    Matrix form = Matrix::Full;
    int rows = 1;
    int columns = 1;
    std::vector<int> absent; ///< In ascending order.

    int entries() const { return form == Matrix::Full ? rows * columns : rows * (rows + 1) / 2; }

    bool operator==(const Mix&) const = default;
};

/// A valid convolution or transform, free of modes and defaults.
struct Problem {
    enum class Kind {
        Convolution,
        SpectralMap, ///< A convolution with no kernel but its `onSpectrum`.
        Forward,     ///< A transform on the fixed grid, whose output is a natural spectrum.
        Inverse,
    };

    std::vector<Axis> axes;
    Operand input;
    Operand filter;
    Operand output;
    Mix mix;

    Type type = Type::ComplexFloat32; ///< Of spectra and of arithmetic.
    bool isReal = false;              ///< Only real parts are read, and the result is real.
    bool hasRealTaps = false;         ///< Also when it is given as a spectrum.
    bool correlates = false;
    double scale = 1;
    bool inPlace = false;
    std::optional<Method> method;

    Kind kind = Kind::Convolution;
    std::shared_ptr<const Function> onSpectrum;
    std::vector<Steps> coordinates; ///< Those that its functions use. Only a `CanonicalProblem` lists them.

    bool isTransform() const { return kind == Kind::Forward || kind == Kind::Inverse; }

    /// Whether a thread holds several channels between the transforms.
    bool mixes() const { return filter.isMatrix || (onSpectrum && onSpectrum->readsChannels); }

    bool hasTotals() const { return input.function && input.function->has(Node::Op::Total); }

    /// That with the highest ordinal, for real data; else -1.
    int halvedAxis() const;

    std::vector<const Function*> functions() const;

    /// How far the outputs lag the samples that they take.
    Interval delays(const Axis& axis) const { return correlates ? -axis.lags : axis.lags; }

    /// The place of a convolved axis, or -1.
    int axisWithOrdinal(int ordinal) const;

    /// The prepared kernels of one entry, and the entries, absent ones included.
    std::int64_t filtersPerEntry() const;
    int filterEntries() const;

    bool operator==(const Problem&) const = default;
};

/// The three arrays, for code that treats them alike.
struct Array {
    Line Axis::* line;
    Operand Problem::* operand;
};
inline constexpr Array inputArray{&Axis::input, &Problem::input};
inline constexpr Array filterArray{&Axis::filter, &Problem::filter};
inline constexpr Array outputArray{&Axis::output, &Problem::output};

std::int64_t elementsOf(const Problem& problem, Array array);

/// How far the element with all indices 0 is from that of lowest address.
std::int64_t originOf(const Problem& problem, Array array);

/// Makes an array row-major, in one buffer.
void makeDense(Problem& problem, Array array);

/// Numbers the prepared kernels in row-major order, with the entries outermost.
void numberFilters(Problem& problem);

/// Whether users may set, read or filter the spectrum along some axis, on a grid that they fixed.
bool showsSpectrum(const Problem& problem);

/// One period of outputs around the input, along an axis with a fixed grid.
Interval periodOf(const Axis& axis);

/// The shortest transform that gives all the outputs unaliased, without the help of a period.
std::int64_t shortestPaddedLength(const Problem& problem, const Axis& axis);

/// A problem in the one form that the planner takes: an axis with a single tap is a batch, the axes are in
/// memory order, batch axes that run on from each other are one, and the coordinates are listed. A plain
/// `Problem` still has the axes of its spec.
struct CanonicalProblem : Problem {
    /// The convolved axes with the ordinals in `order`, if any are given, come in that order.
    explicit CanonicalProblem(Problem problem, std::span<const int> order = {});
};

/// The conjugate transpose, on the same prepared kernel. Its output keeps the boundary and the support of the
/// input.
Problem adjointOf(Problem problem);

} // namespace gpuconv::fusion
