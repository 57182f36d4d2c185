#include "checked_arrays.hpp"
#include "support/integers.hpp"

namespace gpuconv {
namespace {

using fusion::Axis;
using fusion::Problem;
using Stage = Recording::Stage;

constexpr ErrorCode invalid = ErrorCode::InvalidArgument;

/// Sets the grid, and gives the shape of the spectrum.
Shape fixGrid(Problem& problem, const Settings& settings, const Broadcast& broadcast) {
    Shape bins = settings.kernel.shape;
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
        (axis.isConvolved() ? axis.grid : axis.extent) = length;
        bins[a] = a == problem.halvedAxis() ? length / 2 + 1 : length;
        problem.scale /=
            axis.isConvolved() && problem.kind == Problem::Kind::Inverse ? static_cast<double>(length) : 1;
    }
    return bins;
}

} // namespace

/// The kernel's shape stands for that of the samples, so that all their axes are transformed by default.
CheckedSpec::CheckedSpec(const FftSpec& spec) {
    const detail::Access::FftState& settings = detail::Access::state(spec);
    const Shape& samples = settings.kernel.shape;
    checkShape(settings.isInverse ? "output" : "input", samples);
    const Broadcast broadcast(settings);

    Problem& problem = job.problem;
    problem = {.axes = broadcast.axes(),
               .isReal = !isComplex(settings.type) &&
                         !(settings.isInverse ? settings.output : settings.input).isPlanar,
               .inPlace = settings.inPlace,
               .kind = settings.isInverse ? Problem::Kind::Inverse : Problem::Kind::Forward};
    const Shape bins = fixGrid(problem, settings, broadcast);

    const auto place = [&](fusion::Array array, const std::string& name, Settings::Array given,
                           bool isSpectrum) {
        given.shape = isSpectrum ? bins : samples;
        return placeArray(problem, array, name, given, isSpectrum ? complexOf(settings.type) : settings.type,
                          broadcast);
    };
    applied = place(fusion::inputArray, "input", settings.input, settings.isInverse);
    output = place(fusion::outputArray, "output", settings.output, !settings.isInverse);
    outputShape = output.shape;
    setArithmetic(problem, settings);
    checkSize(problem);

    Recording load(job, signature, applied.shape, problem.input.holdsComplex());
    load.run(Stage::Load, settings.onLoad);
    if (settings.isInverse) {
        load.run(Stage::Spectrum, settings.onSpectrum);
    } else if (problem.isReal && stateOf(load.current).parts.im) {
        fail(invalid, "the samples are {}, but {} complex; give the spec a complex type",
             nameOf(settings.type), load.hasRun ? "onLoad makes them" : "the input type is");
    }
    problem.input.function = load.finish();

    Recording store(job, signature, outputShape, !settings.isInverse || !problem.isReal);
    if (!settings.isInverse) {
        store.run(Stage::Spectrum, settings.onSpectrum);
    }
    finishOutput(*this, store, settings);
    finishCall(*this, settings);
}

} // namespace gpuconv
