#include "files/quantize.hpp"

#include <algorithm>
#include <cmath>

namespace gpuconv::cli {
namespace {

/// A sample at full scale comes back from a transform this far off, relatively. That is not clipping.
double transformError(Precision precision) {
    return precision == Precision::Single ? 2e-6 : 1e-14;
}

/// Sound of b bits is n / 2^(b - 1). It lacks +1 by a single step, which nobody would call clipping.
Range allowedIn(const ArrayInfo& stored) {
    return stored.medium == Medium::Sound || !stored.encoding.isInteger() ? Range{-1, 1}
                                                                          : stored.encoding.integerRange();
}

/// White stays white where a picture goes to a format that lacks its depth, such as 12 bits to PNG.
double gainBetween(const ArrayInfo& source, const ArrayInfo& stored) {
    const bool isDeepened = source.medium == Medium::Image && source.encoding.kind == NumberKind::Unsigned &&
                            stored.encoding.isInteger() && stored.encoding.bits > source.encoding.bits;
    return isDeepened ? stored.encoding.integerRange().highest / source.encoding.integerRange().highest : 1;
}

} // namespace

Quantizer::Quantizer(const ArrayInfo& source, const ArrayInfo& stored)
    : source_(source), stored_(stored), gain_(gainBetween(source, stored)) {
    clipping_.allowed = allowedIn(stored);
}

void Quantizer::normalize(const Pieces& pieces) {
    const std::int64_t channels = source_.channels();
    const std::int64_t alpha = source_.image.alphaIndex().value_or(-1);
    const int parts = source_.isComplex ? 2 : 1;

    Range found;
    while (std::optional<Values> piece = pieces()) {
        rescale(*piece);
        piece->visit([&](const auto& numbers) {
            for (std::int64_t i = 0; i < std::ssize(numbers); i += parts) {
                const double value = parts == 1 ? numbers[i] : std::hypot(numbers[i], numbers[i + 1]);
                if (std::isfinite(value) && i / parts % channels != alpha) {
                    found = {std::min(found.lowest, value), std::max(found.highest, value)};
                }
            }
        });
    }

    const bool isUnsigned = clipping_.allowed.lowest == 0;
    const double extent = isUnsigned ? found.highest - found.lowest : std::max(found.highest, -found.lowest);
    if (extent > 0) {
        const double factor = clipping_.allowed.highest / extent;
        gain_ *= factor;
        offset_ = isUnsigned ? -found.lowest * factor : 0;
    }
}

void Quantizer::rescale(Values& values) const {
    const ColourModel from = source_.image.colours.value_or(ColourModel{});
    const std::int64_t alpha = from.alphaIndex().value_or(-1);
    if (alpha < 0 && gain_ == 1 && offset_ == 0) {
        return;
    }
    const bool toIntegers = stored_.encoding.isInteger();
    const double alphaGain = toIntegers ? clipping_.allowed.highest / from.opaque : 1;
    const bool dividesByAlpha =
        from.isPremultiplied() && stored_.image.colours && !stored_.image.colours->isPremultiplied();

    const std::int64_t channels = source_.isComplex ? 1 : source_.channels();
    values.visit([&]<class Real>(std::vector<Real>& numbers) {
        for (std::int64_t pixel = 0; pixel < std::ssize(numbers); pixel += channels) {
            double gain = gain_;
            if (dividesByAlpha) {
                const double opacity = numbers[pixel + alpha];
                gain = opacity * alphaGain < 0.5 ? 0 : gain * from.opaque / opacity;
            }
            for (std::int64_t channel = 0; channel < channels; ++channel) {
                Real& number = numbers[pixel + channel];
                number = static_cast<Real>(channel == alpha ? number * alphaGain : number * gain + offset_);
            }
        }
    });
}

void Quantizer::roundToIntegers(Values& values) {
    const Encoding encoding = stored_.encoding;
    const Range integers = encoding.integerRange();
    const Range allowed = clipping_.allowed;
    const double step = stored_.medium == Medium::Sound ? std::ldexp(1.0, 1 - encoding.bits) : 1;
    const double error = transformError(values.precision()) * allowed.highest;

    // The error is that of the largest values, so 64-bit integers get no more room than half a step at zero.
    const double slack = encoding.bits > 32 ? step / 2 : std::max(step / 2, error);
    if (encoding.exactPrecision() == Precision::Double) {
        values.convertTo(Precision::Double);
    }

    const std::int64_t channels = source_.channels();
    const std::int64_t alpha = source_.image.alphaIndex().value_or(-1);
    values.visit([&]<class Real>(std::vector<Real>& numbers) {
        for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
            const double value = numbers[i];
            const bool fits = value >= allowed.lowest - slack && value <= allowed.highest + slack;
            clipping_.count += fits ? 0 : 1;
            clipping_.hasNaN |= std::isnan(value);
            if (alpha < 0 || i % channels != alpha) {
                clipping_.found = {std::min(clipping_.found.lowest, value),
                                   std::max(clipping_.found.highest, value)};
            }

            const double nearest = std::isnan(value) ? 0 : std::rint(value / step);
            numbers[i] = static_cast<Real>(std::clamp(nearest, integers.lowest, integers.highest) * step);
        }
    });
}

void Quantizer::apply(Values& values) {
    rescale(values);
    if (stored_.encoding.isInteger()) {
        roundToIntegers(values);
    } else if (stored_.encoding.bits == 32 && values.precision() == Precision::Double) {
        clipping_.count += values.visit([](const auto& numbers) {
            return std::ranges::count_if(numbers, [](double number) {
                return std::isfinite(number) && std::abs(number) > std::numeric_limits<float>::max();
            });
        });
    }
}

} // namespace gpuconv::cli
