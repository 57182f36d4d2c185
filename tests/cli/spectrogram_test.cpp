#include "cli/fixtures.hpp"
#include "cli/scratch.hpp"
#include "files/formats.hpp"
#include "support/catch.hpp"

#include <cmath>
#include <numbers>

namespace gpuconv::cli::test {
namespace {

constexpr double pi = std::numbers::pi;

/// 128 samples at bin 4 of 32, then as many at bin 12 and 20 dB lower. The second channel is silent.
void saveTwoTones() {
    Numbers samples(512);
    for (std::size_t i = 0; i < 256; ++i) {
        const double turns = static_cast<double>(i) / 32;
        samples[2 * i] = i < 128 ? std::cos(2 * pi * 4 * turns) : 0.1 * std::cos(2 * pi * 12 * turns);
    }
    save("x.wav", wavFile({.channels = 2, .bits = 32, .isFloat = true}, bytesOf<float>(samples)));
}

Array spectrogram(const std::string& arguments, const std::string& output) {
    const Outcome outcome = run("spectrogram " + arguments + " -o " + output);
    CAPTURE(arguments, outcome.err);
    REQUIRE(outcome.succeeded);
    CHECK(outcome.err.empty());
    return readArray(output);
}

} // namespace

TEST_CASE_METHOD(Scratch, "spectrogram: time runs to the right, and frequency up", "[command]") {
    saveTwoTones();
    const Array picture = spectrogram("x.wav --segment 32 --overlap 0 --range 40", "x.png");
    REQUIRE(picture.info.shape == Shape{17, 8, 3});

    const Numbers colours = numbersOf(picture);
    const auto colourAt = [&](std::ptrdiff_t bin, std::ptrdiff_t column) {
        const auto first = colours.begin() + ((16 - bin) * 8 + column) * 3;
        return Numbers(first, first + 3);
    };
    CHECK(colourAt(4, 0) == Numbers{255, 255, 255});
    CHECK(colourAt(12, 0) == Numbers{0, 0, 0});
    CHECK(colourAt(4, 7) == Numbers{0, 0, 0});
    CHECK(colourAt(12, 7) == Numbers{215, 60, 85});
}

TEST_CASE_METHOD(Scratch, "spectrogram: .npy gets densities, averaged over channels and columns",
                 "[command]") {
    saveTwoTones();
    const Array powers = spectrogram("x.wav --segment 32 --overlap 0 --width 3", "x.npy");
    REQUIRE(powers.info.shape == Shape{17, 3});

    // The columns have 3, 3 and 2 segments. A tone's mean square is half its amplitude's square.
    const Numbers densities = numbersOf(powers);
    const Numbers meanSquares{0.5, (0.5 + 2 * 0.005) / 3, 0.005};
    for (std::size_t column = 0; column < 3; ++column) {
        double sum = 0;
        for (std::size_t bin = 0; bin < 17; ++bin) {
            sum += densities[bin * 3 + column] * 8000 / 32;
        }
        CHECK(std::abs(sum / (meanSquares[column] / 2) - 1) < 0.03);
    }
}

TEST_CASE_METHOD(Scratch, "spectrogram: blocks of a long sound join without a seam", "[long]") {
    // With a period of one hop, all segments are the same.
    const Numbers period = scrambled(224, 8000);
    Numbers samples(std::size_t{224} * 4200 + 32);
    for (std::size_t i = 0; i < samples.size(); ++i) {
        samples[i] = period[i % period.size()];
    }
    save("x.wav", wavFile({}, bytesOf<std::int16_t>(samples)));

    const Array powers = spectrogram("x.wav", "x.npy");
    REQUIRE(powers.info.shape == Shape{129, 4096});
    const Numbers densities = numbersOf(powers);
    const auto [lowest, highest] = std::minmax_element(densities.end() - 4096, densities.end());
    CHECK(*lowest > 0.999 * *highest);
}

TEST_CASE_METHOD(Scratch, "spectrogram: refusals and warnings", "[command]") {
    saveTwoTones();
    save("x.npy", npyFile("<f4", {1}, bytesOf<float>({1})));
    const auto errorOf = [](const std::string& arguments) { return run("spectrogram " + arguments).err; };
    CHECK(contains(errorOf("x.wav -o y.png --segment 32 --overlap 32"),
                   "overlap (32) must be less than the segment (32)"));
    CHECK(contains(errorOf("x.wav -o y.png --segment 0"), "--segment"));
    CHECK(contains(errorOf("x.npy -o y.png"), "x.npy is not a sound"));
    CHECK(contains(errorOf("none.wav -o y.png"), "cannot read none.wav"));
    CHECK(contains(errorOf("x.wav -o y.wav"), "cannot write y.wav"));
    CHECK(listFiles() == std::vector<std::string>{"x.npy", "x.wav"});

    CHECK(contains(errorOf("x.wav -o y.png --segment 300"), "shrinks from 300 to 256"));
    CHECK(readArray("y.png").info.shape == Shape{129, 1, 3});
}

} // namespace gpuconv::cli::test
