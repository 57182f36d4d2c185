#include "commands/commands.hpp"

#include "commands/colour_ramp.hpp"
#include "commands/open_device.hpp"
#include "commands/views.hpp"
#include "files/blocks.hpp"
#include "files/formats.hpp"
#include "support/progress_bar.hpp"
#include "support/refuse.hpp"
#include "support/warn.hpp"

#include <gpuconv/signal/spectral.hpp>

#include <algorithm>
#include <cmath>

namespace gpuconv::cli {
namespace {

constexpr std::int64_t mostPixels = 1 << 26;
constexpr std::int64_t blockSamples = 1 << 20;

/// Float is fine enough for the powers of any integers.
Precision precisionFor(const ArrayInfo& sound) {
    return sound.encoding.isInteger() ? Precision::Single : sound.encoding.exactPrecision();
}

/// How a sound is cut into segments, and how those become the columns of a picture.
struct Columns {
    Columns(const SpectrogramOptions& options, std::int64_t frames)
        : segment(std::min(options.segment, frames)), overlap(options.overlap.value_or(segment / 8)) {
        if (overlap >= segment) {
            refuse("the overlap ({}) must be less than the segment ({})", overlap, segment);
        }
        segments = (frames - overlap) / (segment - overlap);
        count = std::min(options.width, segments);
        if (bins() * count > mostPixels) {
            refuse("a picture of {} rows by {} columns is over the limit of {} pixels; lower --width or "
                   "--segment",
                   bins(), count, mostPixels);
        }
    }

    std::int64_t bins() const { return segment / 2 + 1; }
    std::int64_t of(std::int64_t segmentIndex) const { return segmentIndex * count / segments; }
    std::int64_t firstSegmentOf(std::int64_t column) const { return (column * segments + count - 1) / count; }

    std::int64_t segment;
    std::int64_t overlap;
    std::int64_t segments = 0;
    std::int64_t count = 0;
};

/// Adds a block's powers, which are bins by channels by `perBlock` segments, to the means of their columns.
template <class Real>
void addToColumns(std::vector<double>& means, const std::vector<Real>& powers, const Columns& columns,
                  std::int64_t first, std::int64_t perBlock) {
    const std::int64_t rows = std::ssize(powers) / perBlock;
    const std::int64_t channels = rows / columns.bins();
    for (std::int64_t i = 0; i < std::min(perBlock, columns.segments - first); ++i) {
        const std::int64_t column = columns.of(first + i);
        const auto terms = static_cast<double>(
            channels * (columns.firstSegmentOf(column + 1) - columns.firstSegmentOf(column)));
        for (std::int64_t row = 0; row < rows; ++row) {
            means[row / channels * columns.count + column] += powers[row * perBlock + i] / terms;
        }
    }
}

/// Bins by columns.
std::vector<double> meanPowers(const SpectrogramOptions& options, ArrayReader& file, const Columns& columns) {
    const ArrayInfo& sound = file.info();
    const Precision precision = precisionFor(sound);
    const std::int64_t perBlock =
        std::clamp<std::int64_t>(blockSamples / (sound.channels() * columns.segment), 1, columns.segments);
    const std::int64_t length = perBlock * (columns.segment - columns.overlap) + columns.overlap;
    const signal::Plan plan = signal::spectrogram(openDevice(options.device), elementType(sound, precision),
                                                  {length, sound.channels()},
                                                  {.segment = columns.segment,
                                                   .overlap = columns.overlap,
                                                   .sampleRate = static_cast<double>(sound.sampleRate),
                                                   .axis = 0});

    const Tiling tiling{.input = {sound.shape.front(), sound.channels()},
                        .result = {columns.segments * (columns.segment - columns.overlap), sound.channels()},
                        .cuts = {Cut{.length = length, .overlap = columns.overlap}, std::nullopt}};
    std::int64_t nonFinite = 0;
    Values powers(precision, columns.bins() * sound.channels() * perBlock);
    std::vector<double> means(columns.bins() * columns.count);
    ProgressBar bar(ProgressBar::OffTerminal::Nothing);
    for (std::int64_t first = 0; first < columns.segments; first += perBlock) {
        bar.show(static_cast<double>(first) / static_cast<double>(columns.segments),
                 options.sound.filename().string());
        const Block block = readBlock(file, tiling, first / perBlock, precision);
        nonFinite += block.nonFinite;
        plan.apply(viewOf(block.values, sound), viewOf(powers, sound));
        if (powers.countNonFinite() > 0 && block.values.countNonFinite() == 0) {
            refuse("the power of {} overflows; scale the sound down", options.sound.string());
        }
        powers.visit([&](const auto& numbers) { addToColumns(means, numbers, columns, first, perBlock); });
    }
    bar.erase();

    if (nonFinite > 0) {
        warn("{} has NaN or infinite values ({}); their columns have no power", options.sound.string(),
             nonFinite);
    }
    return means;
}

/// Rows by columns by red, green and blue, with the lowest frequency in the last row.
std::vector<float> paint(const std::vector<double>& powers, const Columns& columns, double decibels) {
    double peak = 0;
    for (const double power : powers) {
        peak = std::isfinite(power) ? std::max(peak, power) : peak;
    }

    std::vector<float> colours;
    for (std::int64_t bin = columns.bins(); bin-- > 0;) {
        for (std::int64_t column = 0; column < columns.count; ++column) {
            const double level = 1 + 10 * std::log10(powers[bin * columns.count + column] / peak) / decibels;
            const auto colour = rampColour(std::isfinite(level) ? std::max(level, 0.0) : 0);
            colours.insert(colours.end(), colour.begin(), colour.end());
        }
    }
    return colours;
}

} // namespace

void runSpectrogram(const SpectrogramOptions& options) {
    if (!namesSound(options.sound)) {
        refuse("{} is not a sound, by the ending of its name", options.sound.string());
    }
    const std::unique_ptr<ArrayReader> file = openArray(options.sound);
    const ArrayInfo& sound = file->info();
    const Columns columns(options, sound.shape.front());
    const ArrayInfo picture = fitToFile({.shape = {columns.bins(), columns.count, 3},
                                         .medium = Medium::Image,
                                         .hasChannels = true,
                                         .encoding = {NumberKind::Unsigned, 8}},
                                        options.output);

    std::vector<double> powers = meanPowers(options, *file, columns);
    if (picture.encoding.isInteger()) {
        writeArray({picture, Values(paint(powers, columns, options.decibels))}, options.output);
    } else {
        // A format for plain numbers gets the powers themselves.
        Array numbers{{.shape = {columns.bins(), columns.count}}, Values(std::move(powers))};
        numbers.values.convertTo(precisionFor(sound));
        writeArray(numbers, options.output);
    }
    if (columns.segment < options.segment) {
        warn("the sound is shorter than a segment, which shrinks from {} to {} samples", options.segment,
             columns.segment);
    }
}

} // namespace gpuconv::cli
