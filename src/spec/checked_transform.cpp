#include "operations/trigonometric.hpp"
#include "spec/checked_arrays.hpp"
#include "spec/piece.hpp"
#include "spec/variable_axes.hpp"
#include "support/integers.hpp"

#include <cmath>

namespace gpuconv {
namespace {

using fusion::Axis;
using fusion::Problem;
using Hook = Tracer::Hook;
using FftSettings = StateOf<FftSpec>;

/// The cosine or sine basis of each transformed axis, or none at all for a Fourier transform. Throws
/// `InvalidArgument` if the two kinds are mixed, or if cosines or sines are given complex samples.
Bases checkedBases(const Problem& problem, const FftSettings& settings, const Broadcast& broadcast) {
    Bases bases;
    for (const Axis& axis : problem.axes) {
        const Basis basis = broadcast.valueOn(axis.label, settings.basis, "basis").value_or(Basis::Fourier);
        if (checkedEnum(basis, Basis::Sine4, "basis") != Basis::Fourier && axis.isConvolved()) {
            bases[axis.label] = basis;
        }
    }
    if (!bases.empty() && std::ssize(bases) != std::ranges::count_if(problem.axes, &Axis::isConvolved)) {
        fail(invalid,
             "axis {} has cosines or sines, so all transformed axes need them; take the Fourier transform in "
             "a plan of its own",
             bases.begin()->first);
    }
    if (!bases.empty() && (isComplex(settings.type) || settings.input.isPlanar || settings.output.isPlanar)) {
        fail(invalid,
             "cosines and sines take real samples, but these are complex; view their parts as an axis of 2");
    }
    return bases;
}

/// Sets the grid and the default scale, and gives the shape of the spectrum.
Shape fixGrid(Problem& problem, const FftSettings& settings, const Broadcast& broadcast, const Bases& bases) {
    Shape bins = settings.filter.shape;
    for (int a = 0; a < std::ssize(bins); ++a) {
        Axis& axis = problem.axes[a];
        const std::int64_t samples = bins[a];
        const std::int64_t length =
            broadcast.valueOn(a, settings.transformLength, "transformLength").value_or(samples);
        if (length < samples || length > maxElements) {
            fail(length < samples ? invalid : ErrorCode::LimitExceeded,
                 "the transform length along axis {} is {}; it must be from its {} samples to {}", a, length,
                 samples, maxElements);
        }
        (axis.isConvolved() ? axis.grid : axis.extent.bound) = length;
        bins[a] = a == problem.halvedAxis() && bases.empty() ? length / 2 + 1 : length;

        const auto gain = static_cast<double>(bases.contains(a)    ? roundTripGain(bases.at(a), length)
                                              : axis.isConvolved() ? length
                                                                   : 1);
        if (gain == 0) {
            fail(invalid, "cosines of type I need at least 2 samples, but axis {} has 1", a);
        }
        problem.scale /= settings.isOrthonormal ? std::sqrt(gain) : settings.isInverse ? gain : 1;
    }
    return bins;
}

/// Makes the lines of a transformed axis follow the call's length. Unless the spec fixes the transform's
/// length, that follows it too, and so does the default scale.
void varyTransformed(CheckedSpec& spec, int a, VariableAxis& variable, const FftSettings& settings,
                     const Broadcast& broadcast) {
    Problem& problem = spec.job.problem;
    Axis& axis = problem.axes[a];
    (settings.isInverse ? axis.output : axis.input).variableCount = variable.length;
    if (!variable.free && broadcast.valueOn(a, settings.transformLength, "transformLength")) {
        return;
    }
    if (spec.isRagged()) {
        fail(invalid, "axis {} is ragged, so it needs a transformLength that all items share", a);
    }
    if (variable.free) {
        variable.free->bound = variable.free->highest = axis.grid;
    }
    const fusion::Extent length = variable.free.value_or(variable.length);
    axis.gridNumber = length.number;
    (settings.isInverse ? axis.input : axis.output).variableCount =
        a == problem.halvedAxis() ? length.plus(1).inBlocksOf(2) : length;
    if (!settings.scale) {
        spec.lengthPower = settings.isOrthonormal ? 0.5 : settings.isInverse ? 1 : 0;
        problem.scale *= std::pow(static_cast<double>(axis.grid), spec.lengthPower);
        problem.callScales = spec.lengthPower > 0;
    }
}

/// Makes both arrays follow the call's lengths, and those of a piece.
void varyTransform(CheckedSpec& spec, const FftSettings& settings, const Broadcast& broadcast,
                   const Bases& bases) {
    Problem& problem = spec.job.problem;
    findVariableAxes(spec, settings, broadcast);
    for (VariableAxis& variable : spec.variableAxes) {
        if (bases.contains(variable.label)) {
            fail(invalid, "axis {} has cosines or sines, so it cannot be variable", variable.label);
        }
        if (problem.axes[variable.label].isConvolved()) {
            varyTransformed(spec, variable.label, variable, settings, broadcast);
        }
    }
    if (settings.piece) {
        cutIntoPiece(spec, settings);
        packArray(problem, fusion::outputArray, spec.output);
    }
    varyArray(spec, fusion::inputArray, spec.applied, settings.piece ? Settings::Array() : settings.input);
    varyArray(spec, fusion::outputArray, spec.output, settings.piece ? Settings::Array() : settings.output);
    if (problem.inPlace) {
        checkVariableInPlace(spec);
    }
}

} // namespace

/// An `FftSpec` keeps the shape of its samples as the filter's shape. `Broadcast` takes all of the filter's
/// axes by default, so all axes of the samples are then transformed.
CheckedSpec::CheckedSpec(const FftSpec& spec) {
    const FftSettings& settings = stateOf(spec);
    const Shape& samples = settings.filter.shape;
    checkShape(settings.isInverse ? "output" : "input", samples);
    const Broadcast broadcast(settings);

    Problem& problem = job.problem;
    problem = {.axes = broadcast.axes(),
               .isReal = !isComplex(settings.type) &&
                         !(settings.isInverse ? settings.output : settings.input).isPlanar,
               .inPlace = settings.inPlace && !settings.piece,
               .kind = settings.isInverse ? Problem::Kind::Inverse : Problem::Kind::Forward};
    const Bases bases = checkedBases(problem, settings, broadcast);
    const Shape bins = fixGrid(problem, settings, broadcast, bases);

    const auto place = [&](fusion::Array array, const std::string& name, Settings::Array given,
                           bool isSpectrum) {
        given.shape = isSpectrum ? bins : samples;
        const Type binType = bases.empty() ? complexOf(settings.type) : realOf(settings.type);
        return placeArray(problem, array, name, given, isSpectrum ? binType : settings.type, broadcast);
    };
    applied = place(fusion::inputArray, "input", settings.input, settings.isInverse);
    output = place(fusion::outputArray, "output", settings.output, !settings.isInverse);
    varyTransform(*this, settings, broadcast, bases);
    outputShape = shapeOf(problem, fusion::outputArray);
    setArithmetic(problem, settings);
    checkSize(problem);

    Tracer load(job, signature, extentsOf(problem, fusion::inputArray), problem.input.holdsComplex());
    enterPiece(load, *this, settings, fusion::inputArray);
    load.takeShard(settings.input.cut);
    setHarmonics(load, bases);
    load.run(Hook::Load, settings.onLoad);
    if (settings.isInverse) {
        load.run(Hook::Spectrum, settings.onSpectrum);
    }
    if (problem.isReal && (!settings.isInverse || !bases.empty()) && stateOf(load.current).parts.im) {
        fail(invalid, "the {} are {}, but {} complex; {}", settings.isInverse ? "bins" : "samples",
             nameOf(settings.type), load.hasRun ? "onLoad makes them" : "the input type is",
             bases.empty() ? "give the spec a complex type" : "cosines and sines take real ones");
    }
    finishInput(*this, load, settings);

    Tracer store(job, signature, extentsOf(problem, fusion::outputArray),
                 bases.empty() && (!settings.isInverse || !problem.isReal));
    enterPiece(store, *this, settings, fusion::outputArray);
    store.takeShard(settings.output.cut);
    setHarmonics(store, bases);
    store.mayHaveRuns = bases.empty();
    if (!settings.isInverse) {
        store.run(Hook::Spectrum, settings.onSpectrum);
    }
    finishOutput(*this, store, settings);
    finishCall(*this, settings);
    if (!bases.empty()) {
        splitIntoFourierParts(job, bases, settings.isOrthonormal, applied, output);
    }
}

} // namespace gpuconv
