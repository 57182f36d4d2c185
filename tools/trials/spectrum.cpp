#include "trials/spectrum.hpp"

#include "trials/index_map.hpp"
#include "trials/taps.hpp"

#include <algorithm>

namespace gpuconv::trials {
namespace {

ExactArray realPart(ExactArray array) {
    for (Exact& value : array.values) {
        value = value.real();
    }
    return array;
}

/// Adds up an array that starts at `first` on each axis, modulo the grid.
ExactArray wrapped(const Problem& problem, const ExactArray& array, const Index& first) {
    Shape shape = array.shape;
    std::vector<IndexMap> maps(shape.size());
    for (std::size_t a = 0; a < shape.size(); ++a) {
        shape[a] = problem.axes[a].convolved ? problem.axes[a].grid : shape[a];
        maps[a] = tabulated(array.shape[a], [&](std::int64_t i) { return modulo(first[a] + i, shape[a]); });
    }
    return scattered(array, maps, shape);
}

} // namespace

bool isSmooth(std::int64_t length, int largestPrime) {
    for (std::int64_t factor = 2; factor <= largestPrime; ++factor) {
        while (length > 1 && length % factor == 0) {
            length /= factor;
        }
    }
    return length <= 1;
}

bool hasButterflies(const Shape& lengths, Type type, const std::string& limits) {
    const bool hasRegisters =
        limits.find("registers") == std::string::npos || limits.ends_with("registers=255");
    const int largestPrime = !hasRegisters ? 2 : isDouble(type) ? 23 : 31;
    return std::ranges::all_of(lengths, [&](std::int64_t length) { return isSmooth(length, largestPrime); });
}

ExactArray inverseTransform(ExactArray bins, const std::vector<bool>& axes,
                            std::optional<std::size_t> halvedAxis, Transform transform) {
    long double points = 1;
    for (std::size_t a = 0; a < axes.size(); ++a) {
        points *= axes[a] ? static_cast<long double>(bins.shape[a]) : 1;
    }

    // A bin whose mirror image is left out counts twice, and the imaginary part is dropped.
    forEachIndex(bins.shape, [&](const Index& k) {
        const bool twice = halvedAxis && 2 * k[*halvedAxis] % bins.shape[*halvedAxis] != 0;
        bins[k] *= (twice ? 2 : 1) / points;
    });
    transform(bins, axes, +1);
    return halvedAxis ? realPart(bins) : bins;
}

Grid::Grid(const Trial& trial, Transform transform)
    : problem_(trial), periodic_(problem_), ofInput_(trial.prepareInput),
      realKernel_(!isComplex(trial.typeOfKernel())), transform_(transform) {
    for (std::size_t a = 0; a < periodic_.axes.size(); ++a) {
        Axis& axis = periodic_.axes[a];
        if (!axis.convolved) {
            continue;
        }
        axis.samples = axis.grid;
        axis.up = 1;
        axis.boundary = Boundary::Wrap;
        if (!ofInput_) {
            axis.elements = axis.grid;
            axis.dilation = 1;
            axis.order = Lags::Ascending;
            axis.lags = {0, axis.grid};
            axis.periodic = true;
        }
        if (problem_.real) {
            halvedAxis_ = a;
        }
    }
}

Shape Grid::shape() const {
    return ofInput_ ? periodic_.inputShape() : periodic_.kernelShape();
}

Shape Grid::spectrumShape() const {
    return binsOf(shape());
}

Shape Grid::binsOf(Shape bins) const {
    if (halvedAxis_) {
        bins[*halvedAxis_] = bins[*halvedAxis_] / 2 + 1;
    }
    return bins;
}

ExactArray Grid::inputOnGrid(const ExactArray& input) const {
    std::vector<Range> positions;
    Index first;
    for (const Axis& axis : problem_.axes) {
        positions.push_back(problem_.held(axis));
        first.push_back(positions.back().first);
    }
    return wrapped(problem_, extended(problem_, input, positions), first);
}

ExactArray Grid::kernelOnGrid(const ExactArray& kernel) const {
    return wrapped(
        problem_, ascendingTaps(problem_, kernel),
        tabulated(std::ssize(kernel.shape), [&](std::int64_t a) { return problem_.axes[a].lags.first; }));
}

std::vector<Index> Grid::binMaps(const Shape& shape, const SpectrumCheck& check) const {
    const Shape bins = binsOf(shape);
    std::vector<IndexMap> maps(bins.size());
    for (std::size_t a = 0; a < bins.size(); ++a) {
        const bool shifts = check.centred && problem_.axes[a].convolved && a != halvedAxis_;
        maps[a] =
            tabulated(bins[a], [&](std::int64_t k) { return shifts ? modulo(k - bins[a] / 2, bins[a]) : k; });
    }
    return maps;
}

ExactArray Grid::forward(ExactArray values, const SpectrumCheck& check) const {
    transform_(values, problem_.convolved(), -1);
    return gathered(values, binMaps(values.shape, check));
}

ExactArray Grid::inverse(const ExactArray& spectrum, const SpectrumCheck& check) const {
    Shape whole = spectrum.shape;
    if (halvedAxis_) {
        whole[*halvedAxis_] = problem_.axes[*halvedAxis_].grid;
    }
    return inverseTransform(scattered(spectrum, binMaps(whole, check), whole), problem_.convolved(),
                            halvedAxis_, transform_);
}

ExactArray Grid::inputFactor(const ExactArray& input) const {
    return forward(inputOnGrid(input), {});
}

ExactArray Grid::kernelFactor(const ExactArray& kernel) const {
    const Index first = tabulated(std::ssize(kernel.shape), [&](std::int64_t a) {
        return problem_.axes[a].convolved ? problem_.delays(problem_.axes[a]).first : 0;
    });
    return forward(wrapped(problem_, delayedMatrix(problem_, kernel), first), {});
}

ExactArray Grid::transformedBack(const ExactArray& spectrum) const {
    return inverse(spectrum, {});
}

ExactArray Grid::window(const ExactArray& onGrid) const {
    std::vector<IndexMap> maps(onGrid.shape.size());
    for (std::size_t a = 0; a < maps.size(); ++a) {
        const Axis& axis = problem_.axes[a];
        maps[a] = tabulated(axis.convolved ? axis.outputs() : onGrid.shape[a], [&](std::int64_t i) {
            return modulo(axis.window.first + i * axis.down, onGrid.shape[a]);
        });
    }
    return gathered(onGrid, maps);
}

Expected Grid::expectedSpectrum(const ExactArray& prepared, const SpectrumCheck& check) const {
    ExactArray spectrum = forward(ofInput_ ? inputOnGrid(prepared) : kernelOnGrid(prepared), check);

    // Taps that wrap may cancel.
    const ExactArray unwrapped = ofInput_ ? prepared : ascendingTaps(problem_, prepared);
    long double unrelated = unwrapped.meanSquare();
    for (std::size_t a = 0; a < unwrapped.shape.size(); ++a) {
        unrelated *= problem_.axes[a].convolved ? static_cast<long double>(unwrapped.shape[a]) : 1;
    }
    const long double rms = std::sqrt(std::max(unrelated, spectrum.meanSquare()));
    return {std::move(spectrum), rms};
}

ExactArray Grid::spectrumFrom(const ExactArray& noise, const SpectrumCheck& check) const {
    if (ofInput_) {
        return gathered(noise, binMaps(shape(), check));
    }
    if (!problem_.hasPromises()) {
        return poisoned(problem_, gathered(noise, binMaps(shape(), check)));
    }
    const ExactArray taps = keepingPromises(periodic_, realKernel_ ? realPart(noise) : noise);
    return poisoned(problem_, forward(check.real ? withRealSpectrum(periodic_, taps) : taps, check));
}

Expected Grid::expectedResult(const ExactArray& applied, const ExactArray& spectrum,
                              const SpectrumCheck& check) const {
    const ExactArray prepared = inverse(spectrum, check);
    return ofInput_ ? trials::expectedResult(periodic_, prepared, applied, transform_)
                    : trials::expectedResult(periodic_, inputOnGrid(applied), prepared, transform_);
}

Expected Grid::expectedAdjoint(const ExactArray& output, const ExactArray& spectrum,
                               const SpectrumCheck& check) const {
    const Expected onGrid = expectedInputAdjoint(periodic_, output, inverse(spectrum, check), transform_);

    std::vector<Range> positions;
    std::vector<IndexMap> places;
    long double repeats = 1;
    for (std::size_t a = 0; a < problem_.axes.size(); ++a) {
        const Range held = positions.emplace_back(problem_.held(problem_.axes[a]));
        places.push_back(tabulated(
            held.count, [&](std::int64_t p) { return modulo(held.first + p, onGrid.output.shape[a]); }));
        repeats *= static_cast<long double>(onGrid.output.shape[a]) /
                   static_cast<long double>(problem_.axes[a].samples);
    }
    return {foldedBack(problem_, gathered(onGrid.output, places), positions),
            onGrid.rms * std::sqrt(repeats)};
}

} // namespace gpuconv::trials
