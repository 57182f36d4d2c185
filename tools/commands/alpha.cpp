#include "commands/alpha.hpp"

#include "support/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace gpuconv::cli {
namespace {

/// Takes one channel out of pixels that have `channels`.
Values takeChannel(Values& pixels, std::int64_t channels, std::int64_t index) {
    return pixels.visit([&]<class Real>(std::vector<Real>& numbers) {
        std::vector<Real> taken;
        std::size_t kept = 0;
        for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
            if (i % channels == index) {
                taken.push_back(numbers[i]);
            } else {
                numbers[kept++] = numbers[i];
            }
        }
        numbers.resize(kept);
        return Values(std::move(taken));
    });
}

/// Takes alpha out of pixels that have `channels` besides, as opacities from 0 to 1, and leaves their colours
/// multiplied by them.
Values takeOpacities(Values& pixels, std::int64_t channels, const ColourModel& model, std::int64_t index) {
    Values opacities = takeChannel(pixels, channels + 1, index);
    opacities.convertTo(Precision::Double);

    const std::int64_t weighed = model.isPremultiplied() ? 0 : model.colourCount();
    opacities.visit([&](auto& levels) {
        pixels.visit([&](auto& numbers) {
            for (std::int64_t pixel = 0; pixel < std::ssize(levels); ++pixel) {
                levels[pixel] /= model.opaque;
                for (std::int64_t colour = 0; colour < weighed; ++colour) {
                    numbers[pixel * channels + colour] *= levels[pixel];
                }
            }
        });
    });
    return opacities;
}

void dropAlphaChannel(ArrayInfo& picture) {
    --picture.shape.back();
    picture.image.colours.reset();
}

/// Reads a picture as far as its first pixel that is not opaque.
bool isAllOpaque(ArrayReader& file, double opaque, std::int64_t index) {
    constexpr std::int64_t pixelsAtOnce = 1 << 16;
    const std::int64_t channels = file.info().channels();
    const std::int64_t pixels = productOf(file.info().shape) / channels;
    const auto areOpaque = [&](const auto& levels) {
        return std::ranges::all_of(levels, [&](double level) { return level == opaque; });
    };
    for (std::int64_t first = 0; first < pixels; first += pixelsAtOnce) {
        Values some =
            file.read({pixels, channels}, {{first, 0}, {std::min(pixelsAtOnce, pixels - first), channels}});
        if (!takeChannel(some, channels, index).visit(areOpaque)) {
            return false;
        }
    }
    return true;
}

bool treatsAlphaAsChannel(const ArrayInfo& input, const ArrayInfo& kernel, const ProblemOptions& problem) {
    // A bank of kernels may have more axes than the input, and --axes then counts those.
    const auto rank = std::max(std::ssize(input.shape), problem.matrix ? 0 : std::ssize(kernel.shape));
    const auto isChannelAxis = [&](int axis) { return axis == -1 || axis == rank - 1; };
    if (kernel.isComplex || std::ranges::any_of(problem.axes, isChannelAxis)) {
        return true;
    }
    const std::int64_t channels = input.channels();
    const bool isPlain = kernel.medium == Medium::Numbers;
    if (problem.matrix == Matrix::Full) {
        return isPlain ? kernel.shape.size() > 1 && kernel.shape[1] == channels
                       : kernel.channels() % channels == 0;
    }
    return problem.matrix &&
           (isPlain ? kernel.shape.front() : kernel.channels()) == channels * (channels + 1) / 2;
}

bool hasChannelForAlpha(const ArrayInfo& input, const ArrayInfo& kernel, const ProblemOptions& problem) {
    const std::int64_t convolvedAxes = problem.axes.empty() ? spaceRankOf(input) : std::ssize(problem.axes);
    const bool hasChannels =
        kernel.medium == Medium::Numbers ? std::ssize(kernel.shape) > convolvedAxes : kernel.hasChannels;
    return !problem.matrix && hasChannels && kernel.shape.back() == input.channels();
}

/// Of some taps: their sum, and the sum of their magnitudes.
struct TapSums {
    double plain = 0;
    double magnitudes = 0;
};

/// Adds up the channels or the matrix entries of a kernel, which are its axes from `tapRank` on, and gives
/// taps that add up to 1 along the convolved axes. Where they add up to about zero, as an edge detector's do,
/// their magnitudes take their place.
std::vector<double> meanTapsOf(const Values& taps, const Shape& shape, const Strides& strides, int tapRank,
                               const std::vector<bool>& isConvolved) {
    const std::int64_t count = productOf(Shape(shape.begin(), shape.begin() + tapRank));
    const std::int64_t entries = productOf(shape) / count;

    // A bank has a kernel for each place along the other axes. Each is known by the offset of its first tap.
    std::vector<TapSums> ofTap(count);
    std::vector<std::int64_t> kernelOfTap(count);
    std::map<std::int64_t, TapSums> ofKernel;
    taps.visit([&](const auto& numbers) {
        for (std::int64_t element = 0; element < count * entries; ++element) {
            std::int64_t offset = 0;
            std::int64_t kernel = 0;
            std::int64_t rest = element;
            for (auto axis = std::ssize(shape); axis-- > 0; rest /= shape[axis]) {
                offset += rest % shape[axis] * strides[axis];
                kernel += axis < tapRank && !isConvolved[axis] ? rest % shape[axis] * strides[axis] : 0;
            }
            kernelOfTap[element / entries] = kernel;
            for (TapSums* sums : {&ofTap[element / entries], &ofKernel[kernel]}) {
                sums->plain += numbers[offset];
                sums->magnitudes += std::abs(numbers[offset]);
            }
        }
    });

    std::vector<double> means(count, static_cast<double>(ofKernel.size()) / static_cast<double>(count));
    for (std::int64_t tap = 0; tap < count; ++tap) {
        const TapSums& all = ofKernel[kernelOfTap[tap]];
        if (std::abs(all.plain) > 0.01 * all.magnitudes) {
            means[tap] = ofTap[tap].plain / all.plain;
        } else if (all.magnitudes > 0) {
            means[tap] = ofTap[tap].magnitudes / all.magnitudes;
        }
    }
    return means;
}

} // namespace

void weighByOwnAlpha(Array& kernel) {
    const ColourModel model = kernel.info.image.colours.value_or(ColourModel{});
    if (const std::optional<std::int64_t> index = model.alphaIndex()) {
        dropAlphaChannel(kernel.info);
        takeOpacities(kernel.values, kernel.info.channels(), model, *index);
        if (kernel.info.channels() == 1) {
            kernel.info.shape.pop_back();
            kernel.info.hasChannels = false;
        }
    }
}

std::optional<AlphaPlane> AlphaPlane::takeFrom(ArrayReader& file, ArrayInfo& input, Array& kernel,
                                               const ProblemOptions& problem) {
    ColourModel model = input.image.colours.value_or(ColourModel{});
    const std::optional<std::int64_t> index = model.alphaIndex();
    if (!index || treatsAlphaAsChannel(input, kernel.info, problem)) {
        return std::nullopt;
    }
    AlphaPlane plane(file, std::move(model), *index);
    if (hasChannelForAlpha(input, kernel.info, problem)) {
        plane.ownTaps_ = takeChannel(kernel.values, kernel.info.shape.back(), *index);
        --kernel.info.shape.back();
    }
    dropAlphaChannel(input);
    return plane;
}

AlphaPlane::AlphaPlane(ArrayReader& file, ColourModel model, std::int64_t index)
    : model_(std::move(model)), encoding_(file.info().encoding), index_(index),
      otherChannels_(file.info().channels() - 1), isOpaque_(isAllOpaque(file, model_.opaque, index)) {}

Values AlphaPlane::separate(Values& pixels) const {
    return takeOpacities(pixels, otherChannels_, model_, index_);
}

bool AlphaPlane::gainsFromDouble() const {
    return !isOpaque_ && !model_.isPremultiplied() && encoding_.isInteger() && encoding_.bits > 8;
}

Job AlphaPlane::jobBeside(const Job& colours) const {
    const Pairing& pairing = colours.pairing;
    Shape shape = pairing.kernel;
    if (ownTaps_) {
        shape.back() = 1;
    }
    const int tapRank = static_cast<int>(shape.size()) - (colours.problem.matrix == Matrix::Full ? 2 : 1);

    // The kernel's axes align with the input's from the right, where its entries count as one axis.
    const auto rank = std::max<std::int64_t>(std::ssize(pairing.input), tapRank + 1);
    std::vector<bool> isConvolved(tapRank);
    for (const int axis : pairing.axes) {
        const std::int64_t inKernel = (axis < 0 ? axis : axis - rank) + tapRank + 1;
        if (inKernel >= 0 && inKernel < tapRank) {
            isConvolved[inKernel] = true;
        }
    }

    Job job = colours;
    // A named filter is a mean already.
    if (!job.kernel.isSeparable) {
        job.kernel.values =
            Values(meanTapsOf(ownTaps_ ? *ownTaps_ : colours.kernel.values, shape,
                              pairing.matrixStrides.value_or(denseStridesOf(shape)), tapRank, isConvolved));
    }
    job.problem.matrix.reset();
    job.pairing.matrixStrides.reset();
    job.pairing.kernel.resize(tapRank);
    job.pairing.kernel.push_back(1);
    job.pairing.input.back() = 1;
    if (job.result.hasChannels) {
        job.result.shape.back() = 1;
    }
    return job;
}

ArrayInfo AlphaPlane::joined(ArrayInfo colours) const {
    const std::int64_t channels = colours.channels();
    ColourModel model = model_;
    if (channels != otherChannels_) {
        model = {.isRgb = channels >= 3, .opaque = model_.opaque};
        model.extras.assign(channels - model.colourCount(), ExtraSample::Other);
        model.extras.push_back(model_.isPremultiplied() ? ExtraSample::PremultipliedAlpha
                                                        : ExtraSample::Alpha);
    }
    colours.image.colours = std::move(model);
    colours.shape.resize(colours.signalRank());
    colours.shape.push_back(channels + 1);
    colours.hasChannels = true;
    return colours;
}

Values AlphaPlane::joined(const ArrayInfo& info, const Values& colours,
                          const std::optional<Values>& opacities) const {
    const ColourModel model = info.image.colours.value_or(model_);
    const std::int64_t index = model.alphaIndex().value_or(0);
    const std::int64_t channels = info.channels();
    const std::int64_t pixels = std::ssize(colours) / (channels - 1);

    // A pixel that rounds to transparent has no colour: what is left of it is the transform's noise.
    const double noise = colours.precision() == Precision::Single ? 1e-6 : 1e-14;
    const double faintest = encoding_.isInteger() ? std::max(0.5 / model.opaque, noise) : noise;
    const auto colourFactor = [&](double opacity) {
        if (model.isPremultiplied()) {
            return opacity <= -faintest ? 0 : 1 / std::max(opacity, 1.0);
        }
        return opacity < faintest ? 0 : 1 / opacity;
    };

    return colours.visit([&]<class Real>(const std::vector<Real>& others) {
        std::vector<Real> numbers(pixels * channels);
        auto next = others.begin();
        for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
            const double opacity =
                opacities ? opacities->visit([&](const auto& levels) -> double { return levels[pixel]; }) : 1;
            const double factor = colourFactor(opacity);
            for (std::int64_t channel = 0; channel < channels; ++channel) {
                const double value =
                    channel == index ? std::clamp(opacity, 0.0, 1.0) * model.opaque : *next++;
                numbers[pixel * channels + channel] =
                    static_cast<Real>(channel < model.colourCount() ? value * factor : value);
            }
        }
        return Values(std::move(numbers));
    });
}

} // namespace gpuconv::cli
