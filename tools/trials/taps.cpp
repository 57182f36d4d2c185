#include "trials/taps.hpp"

#include <limits>

namespace gpuconv::trials {
namespace {

/// Reads a kernel by lag. A place is an index into the kernel, but with a lag on each convolved axis.
class Taps {
public:
    Taps(const Problem& problem, const ExactArray& kernel) : problem_(problem), kernel_(kernel) {}

    /// Nothing, if there is no such tap.
    std::optional<Exact> at(const Index& place) const {
        const std::int64_t entry = problem_.entryAt(place);
        std::int64_t offset = 0;
        long double sign = 1;
        for (std::size_t a = 0; a < place.size(); ++a) {
            const Axis& axis = problem_.axes[a];
            if (axis.convolved && !axis.hasTap(place[a])) {
                return std::nullopt;
            }
            if (axis.order == Lags::NonNegative && place[a] < 0) {
                sign *= axis.parity[entry];
            }
            offset = offset * axis.elements + (axis.convolved ? axis.elementOf(place[a]) : place[a]);
        }
        return problem_.absent[entry] ? 0 : sign * kernel_.values[offset];
    }

    /// The tap at the opposite lag from an element's, along the marked axes.
    std::optional<Exact> opposite(Index element, const std::vector<bool>& mirrored) const {
        for (std::size_t a = 0; a < element.size(); ++a) {
            const Axis& axis = problem_.axes[a];
            if (axis.convolved) {
                element[a] = mirrored[a] ? -axis.lagOf(element[a]) : axis.lagOf(element[a]);
            }
            if (axis.periodic) {
                element[a] = axis.lags.first + modulo(element[a] - axis.lags.first, axis.lags.count);
            }
        }
        return at(element);
    }

private:
    const Problem& problem_;
    const ExactArray& kernel_;
};

ExactArray withParity(const Problem& problem, const ExactArray& kernel, std::size_t axis) {
    std::vector<bool> mirrored(problem.axes.size());
    mirrored[axis] = true;

    ExactArray result = kernel;
    forEachIndex(kernel.shape, [&](const Index& j) {
        if (const long double sign = problem.axes[axis].parity[problem.entryAt(j)]; sign != 0) {
            const std::optional<Exact> image = Taps(problem, kernel).opposite(j, mirrored);
            result[j] = image ? (kernel[j] + sign * *image) / 2.0L : 0;
        }
    });
    return result;
}

ExactArray withHermitianEntries(const Problem& problem, const ExactArray& kernel,
                                const std::vector<bool>& entries) {
    const std::vector<bool> mirrored = problem.convolved();
    ExactArray result = kernel;
    forEachIndex(kernel.shape, [&](const Index& j) {
        if (entries[problem.entryAt(j)]) {
            const std::optional<Exact> image = Taps(problem, kernel).opposite(j, mirrored);
            result[j] = image ? (kernel[j] + std::conj(*image)) / 2.0L : 0;
        }
    });
    return result;
}

} // namespace

ExactArray ascendingTaps(const Problem& problem, const ExactArray& kernel) {
    Shape shape;
    for (const Axis& axis : problem.axes) {
        shape.push_back(axis.convolved ? axis.lags.count : axis.elements);
    }

    ExactArray taps(shape);
    Index place(shape.size());
    forEachIndex(shape, [&](const Index& j) {
        for (std::size_t a = 0; a < j.size(); ++a) {
            place[a] = problem.axes[a].lags.first + j[a];
        }
        taps[j] = Taps(problem, kernel).at(place).value_or(0);
    });
    return taps;
}

ExactArray wholeMatrix(const Problem& problem, const ExactArray& kernel) {
    if (!problem.isTriangle()) {
        return ascendingTaps(problem, kernel);
    }

    const int row = problem.rowAxis;
    Shape shape;
    for (const Axis& axis : problem.axes) {
        shape.push_back(axis.convolved ? problem.matrixLags(axis).count : axis.elements);
    }
    shape[row] = shape[row + 1] = problem.axes[row + 1].samples;

    ExactArray matrix(shape);
    Index place(shape.size());
    forEachIndex(shape, [&](const Index& j) {
        const bool conjugates = problem.matrix == Matrix::Hermitian && j[row] > j[row + 1];
        for (std::size_t a = 0; a < j.size(); ++a) {
            const Axis& axis = problem.axes[a];
            place[a] =
                axis.convolved ? (problem.matrixLags(axis).first + j[a]) * (conjugates ? -1 : 1) : j[a];
        }
        place[row] = problem.entryOf(j[row], j[row + 1]);
        place[row + 1] = 0;

        const Exact tap = Taps(problem, kernel).at(place).value_or(0);
        matrix[j] = conjugates ? std::conj(tap) : tap;
    });
    return matrix;
}

ExactArray keepingPromises(const Problem& problem, ExactArray kernel) {
    if (!problem.hasPromises()) {
        return kernel;
    }
    for (std::size_t a = 0; a < problem.axes.size(); ++a) {
        kernel = withParity(problem, kernel, a);
    }

    std::vector<bool> diagonal(problem.absent.size());
    if (problem.matrix == Matrix::Hermitian) {
        for (std::int64_t c = 0; c < problem.axes[problem.rowAxis + 1].samples; ++c) {
            diagonal[problem.entryOf(c, c)] = true;
        }
    }
    return withHermitianEntries(problem, kernel, diagonal);
}

ExactArray withRealSpectrum(const Problem& problem, const ExactArray& kernel) {
    return withHermitianEntries(problem, kernel, std::vector<bool>(problem.absent.size(), true));
}

ExactArray poisoned(const Problem& problem, ExactArray kernel) {
    constexpr long double nan = std::numeric_limits<long double>::quiet_NaN();
    forEachIndex(kernel.shape, [&](const Index& j) {
        if (problem.absent[problem.entryAt(j)]) {
            kernel[j] = {nan, nan};
        }
    });
    return kernel;
}

} // namespace gpuconv::trials
