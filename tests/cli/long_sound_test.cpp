#include "cli/checks.hpp"
#include "files/blocks.hpp"

#include <fmt/format.h>
#include <sndfile.h>

#include <cmath>

namespace gpuconv::cli::test {
namespace {

constexpr int channels = 2;

/// More than one block of `gpuconv convolve`.
constexpr std::int64_t longFrames = 530000;

double sampleAt(const Numbers& samples, std::int64_t frame, int channel, Boundary boundary) {
    const std::int64_t source = sourceOf(frame, std::ssize(samples) / channels, boundary);
    return source < 0 ? 0 : samples[source * channels + channel] / 32768;
}

} // namespace

TEST_CASE_METHOD(Scratch, "the blocks of a sound overlap, and run into its boundary", "[files]") {
    constexpr std::int64_t frames = 47;
    const Numbers samples = scrambled(frames * channels, 30000);
    saveWithSndfile("x.flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_16, channels, samples);

    for (const Boundary boundary :
         {Boundary::Zero, Boundary::Wrap, Boundary::Nearest, Boundary::Reflect, Boundary::Mirror}) {
        for (const auto& [length, overlap, lead] : {std::array{9, 5, 5}, {9, 5, 2}, {30, 7, 0}, {4, 0, 0}}) {
            CAPTURE(boundary, length, overlap, lead);
            const std::unique_ptr<ArrayReader> reader = openArray("x.flac");
            const Tiling tiling{{frames, channels},
                                {frames + overlap + lead, channels},
                                {Cut{length, overlap, lead, boundary}, std::nullopt}};
            for (std::int64_t block = 0; block < tiling.blockCount(); ++block) {
                const std::int64_t first = block * (length - overlap) - lead;
                Numbers expected;
                for (std::int64_t i = first * channels; i < (first + length) * channels; ++i) {
                    const std::int64_t frame = i >> 1;
                    const Boundary there = frame < frames + overlap ? boundary : Boundary::Zero;
                    expected.push_back(sampleAt(samples, frame, static_cast<int>(i & 1), there));
                }
                CHECK(numbersOf({{}, readBlock(*reader, tiling, block, Precision::Double).values}) ==
                      expected);
            }
        }
    }
}

TEST_CASE_METHOD(Scratch, "pieces make the same file as the whole", "[files]") {
    const ArrayInfo sound{.shape = {3, 2},
                          .medium = Medium::Sound,
                          .hasChannels = true,
                          .encoding = {NumberKind::Signed, 16},
                          .sampleRate = 8000};
    for (const std::string extension : {".npy", ".wav", ".flac", ".png", ".tif"}) {
        CAPTURE(extension);
        const ArrayInfo info = fitToFile(sound, "a" + extension);
        std::vector<Numbers> left{{0.5, 300}, {-2, 0.25, 1, -0.75}};
        const auto pieces = [&]() -> std::optional<Values> {
            if (left.empty()) {
                return std::nullopt;
            }
            Values piece(left.back());
            left.pop_back();
            return piece;
        };
        const Clipping ofPieces = writePieces(info, [&] { return pieces; }, "a" + extension, Excess::Clip);
        const Clipping ofWhole =
            writeArray({info, Values(Numbers{-2, 0.25, 1, -0.75, 0.5, 300})}, "b" + extension, Excess::Clip);
        CHECK(load("a" + extension) == load("b" + extension));
        CHECK(ofPieces.count == ofWhole.count);
        CHECK(ofPieces.found.lowest == ofWhole.found.lowest);
    }
}

TEST_CASE_METHOD(Scratch, "convolve: a long sound goes through in blocks", "[long]") {
    struct Case {
        std::string_view options;
        std::int64_t origin;
        std::int64_t length;
        Boundary boundary = Boundary::Zero;
    };
    const Numbers samples = scrambled(longFrames * channels, 8000);
    const Numbers taps{0.5, -1, 0.25, 2};
    save("x.wav", wavFile({.channels = channels}, bytesOf<std::int16_t>(samples)));
    save("h.npy", npyFile("<f4", {4}, bytesOf<float>(taps)));
    save("reversed.npy", npyFile("<f4", {4}, bytesOf<float>({taps.rbegin(), taps.rend()})));

    for (const auto& [options, origin, length, boundary] :
         {Case{"h.npy --method fft", 0, longFrames + 3}, Case{"h.npy --mode valid", 3, longFrames - 3},
          Case{"reversed.npy --correlate --mode same --boundary mirror", 1, longFrames, Boundary::Mirror},
          Case{"h.npy --mode circular", 0, longFrames, Boundary::Wrap},
          Case{"reversed.npy --correlate --mode circular", 3, longFrames, Boundary::Wrap}}) {
        const Outcome outcome = run(fmt::format("convolve x.wav {} -o y.wav --describe", options));
        CAPTURE(options, outcome.out);
        CHECK(outcome.err.empty());
        CHECK(outcome.out.starts_with("blocks: 2 of "));

        const Array result = readArray("y.wav");
        REQUIRE(result.info.shape == Shape{length, channels});
        const Numbers found = numbersOf(result);
        double worst = 0;
        for (std::int64_t i = 0; i < length * channels; ++i) {
            double sum = 0;
            for (int j = 0; j < 4; ++j) {
                sum += taps[j] *
                       sampleAt(samples, i / channels + origin - j, static_cast<int>(i % channels), boundary);
            }
            worst = std::max(worst, std::abs(found[i] - sum));
        }
        CHECK(worst < 0.51 / 32768);
    }
}

TEST_CASE_METHOD(Scratch, "convolve: a long sound that is too loud only at its end", "[long]") {
    Numbers samples(longFrames * channels, 4096);
    samples.back() = 16384;
    save("x.wav", wavFile({.channels = channels}, bytesOf<std::int16_t>(samples)));
    saveFloats("h.npy", {1}, {4});

    const Numbers loud = numbersOf(convolve("x.wav h.npy", "y.wav"));
    CHECK(Numbers{loud.front(), loud.back()} == Numbers{0.5, 2});
    const Numbers scaled = numbersOf(convolve("x.wav h.npy --normalize", "y.flac"));
    CHECK(Numbers{scaled.front(), scaled.back()} == Numbers{0.25, 1 - 0x1p-15});
    checkRefused("x.wav h.npy -o y.flac", "--normalize or --clip");
}

TEST_CASE_METHOD(Scratch, "convolve: a long sound through a response at another rate", "[long]") {
    const auto tone = [](std::int64_t frame) { return 0.25 * std::sin(0.3 * static_cast<double>(frame)); };
    Numbers samples(longFrames * channels);
    for (std::int64_t i = 0; i < std::ssize(samples); ++i) {
        samples[i] = tone(i / channels);
    }
    saveSound("x.wav", channels, samples, 8000);

    // At the input's rate, that is a delay of two samples.
    saveSound("h.wav", 1, {0, 0, 0, 0, 1, 0}, 16000);
    const Array result = convolve("x.wav h.wav", "y.wav");
    REQUIRE(result.info.shape == Shape{longFrames + 2, channels});
    const Numbers found = numbersOf(result);
    double worst = 0;
    for (std::int64_t frame = 300; frame < longFrames - 300; ++frame) {
        worst = std::max(worst, std::abs(found[frame * channels] - tone(frame - 2)));
    }
    CHECK(worst < 1e-5);
}

TEST_CASE_METHOD(Scratch, "convolve: a long sound that breaks off leaves the output alone", "[long]") {
    saveWithSndfile("x.flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_16, channels,
                    scrambled(2 * longFrames * channels, 8000));
    std::filesystem::resize_file("x.flac", std::filesystem::file_size("x.flac") * 3 / 4);
    save("h.npy", npyFile("<f4", {1}, bytesOf<float>({1})));
    save("y.wav", "old");

    const Outcome outcome = run("convolve x.flac h.npy -o y.wav");
    CAPTURE(outcome.err);
    CHECK(outcome.err.starts_with("gpuconv: error: cannot read x.flac: the file is truncated"));
    CHECK(load("y.wav") == "old");
    CHECK(listFiles() == std::vector<std::string>{"h.npy", "x.flac", "y.wav"});
}

} // namespace gpuconv::cli::test
