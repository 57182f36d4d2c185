#include "cli/fixtures.hpp"
#include "cli/scratch.hpp"
#include "files/formats.hpp"
#include "support/catch.hpp"
#include "support/shapes.hpp"

#include <cmath>

// What is written is read back by the command's readers, which reading_test.cpp checks against other files.
namespace gpuconv::cli::test {
namespace {

constexpr Encoding uint8{NumberKind::Unsigned, 8};
constexpr Encoding uint16{NumberKind::Unsigned, 16};
constexpr Encoding int16{NumberKind::Signed, 16};
constexpr Encoding int24{NumberKind::Signed, 24};
constexpr Encoding int32{NumberKind::Signed, 32};
constexpr Encoding float32{NumberKind::Float, 32};
constexpr Encoding float64{NumberKind::Float, 64};

Clipping write(const std::string& name, const ArrayInfo& info, const Numbers& numbers) {
    return writeArray({info, Values(numbers)}, name, Excess::Clip);
}

Array roundTrip(const std::string& name, const ArrayInfo& info, const Numbers& numbers) {
    CAPTURE(name, info.shape, info.encoding.bits);
    CHECK(write(name, info, numbers).count == 0);
    Array array = readArray(name);
    CHECK(array.info.shape == info.shape);
    CHECK(numbersOf(array) == numbers);
    return array;
}

} // namespace

TEST_CASE_METHOD(Scratch, "npy output is what NumPy writes", "[files]") {
    const auto padded = [](std::string dictionary) {
        return dictionary.append(117 - dictionary.size(), ' ');
    };

    write("a.npy", {.shape = {2}, .encoding = uint8}, {0.1, 300});
    CHECK(load("a.npy") == npyFile(padded("{'descr': '<f8', 'fortran_order': False, 'shape': (2,), }"),
                                   bytesOf<double>({0.1, 300})));

    writeArray({{.shape = {1, 2}, .isComplex = true}, Values(std::vector<float>{1, 2, 3, 4})}, "a.npy");
    CHECK(load("a.npy") == npyFile(padded("{'descr': '<c8', 'fortran_order': False, 'shape': (1, 2), }"),
                                   bytesOf<float>({1, 2, 3, 4})));
}

TEST_CASE_METHOD(Scratch, "sound keeps its depth and rate where the format can", "[files]") {
    for (const Encoding encoding : {Encoding{NumberKind::Signed, 8}, int16, int24, int32, float32, float64}) {
        const ArrayInfo info{{3, 2}, Medium::Sound, true, false, encoding, 96000};
        const double step = std::ldexp(1.0, 1 - std::min(encoding.bits, 24));
        const Numbers samples{-1, 1 - step, step, -step, 0, 0.75};

        const ArrayInfo wav = roundTrip("a.wav", info, samples).info;
        CHECK(wav.encoding == encoding);
        CHECK(wav.sampleRate == 96000);

        const ArrayInfo flac = roundTrip("a.flac", info, samples).info;
        CHECK(flac.encoding == (encoding.bits < 24 ? encoding : int24));
        CHECK(flac.sampleRate == 96000);
        CHECK(load("a.flac").starts_with("fLaC"));
    }
    CHECK(roundTrip("a.wav", {.shape = {2}, .encoding = int16}, {-300, 0.5}).info.encoding == float32);
}

TEST_CASE_METHOD(Scratch, "images keep their depth where the format can", "[files]") {
    const auto stored = [](const std::string& name, const Shape& shape, Encoding source, std::int64_t limit) {
        return roundTrip(name, {.shape = shape, .encoding = source}, scrambled(productOf(shape), limit))
            .info.encoding;
    };
    for (const Shape& shape : {Shape{5, 7}, {5, 7, 2}, {5, 7, 3}, {5, 7, 4}}) {
        for (const std::string name : {"a.png", "a.tif"}) {
            CHECK(stored(name, shape, uint8, 256) == uint8);
            CHECK(stored(name, shape, uint16, 65536) == uint16);
            CHECK(stored(name, shape, {NumberKind::Unsigned, 12}, 4096) == uint16);
        }
        CHECK(stored("a.png", shape, float32, 256) == uint8);
    }
    for (const int bits : {1, 2, 4}) {
        CHECK(stored("a.png", {5, 7}, {NumberKind::Unsigned, bits}, 1 << bits).bits == bits);
    }
    for (const Encoding encoding : {int16, int32, float32, float64}) {
        CHECK(stored("a.tif", {2, 5, 7}, encoding, 30000) == encoding);
        CHECK(stored("a.tif", {2, 5, 7, 6}, encoding, 30000) == encoding);
    }

    // Three columns of a known stack are not three colours.
    const ArrayInfo stack{.shape = {2, 5, 3}, .medium = Medium::Image};
    CHECK(!roundTrip("a.tif", stack, scrambled(30, 256)).info.hasChannels);
    CHECK(roundTrip("a.tif", {.shape = stack.shape}, scrambled(30, 256)).info.hasChannels);
}

TEST_CASE_METHOD(Scratch, "integers are rounded and clipped, and clipping is counted", "[files]") {
    const Clipping image = write("a.png", {.shape = {1, 7}}, {-0.4, 3.6, 255.4, -2, 256, 1e30, std::nan("")});
    CHECK(numbersOf(readArray("a.png")) == Numbers{0, 4, 255, 0, 255, 255, 0});
    CHECK(image.count == 4);
    CHECK(image.found.lowest == -2);
    CHECK(image.found.highest == 1e30);

    for (const Encoding encoding : {int16, int32}) {
        const ArrayInfo info{.shape = {4}, .medium = Medium::Sound, .encoding = encoding, .sampleRate = 8000};
        const double top = 1 - std::ldexp(1.0, 1 - encoding.bits);
        CHECK(writeArray({info, Values(std::vector<float>{1, -1, 1.5, -7})}, "a.wav", Excess::Clip).count ==
              2);
        CHECK(numbersOf(readArray("a.wav")) == Numbers{top, -1, top, -1});
    }
}

TEST_CASE_METHOD(Scratch, "a format that cannot hold the result is refused", "[files]") {
    for (const std::string name : {"a.wav", "a.flac", "a.png", "a.tif"}) {
        CHECK_THROWS(fitToFile({.shape = {4, 2}, .isComplex = true}, name));
        CHECK_THROWS(fitToFile({.shape = {2, 2, 2, 2, 2}}, name));
    }
    CHECK_THROWS(fitToFile({.shape = {100, 9}}, "a.flac"));
    CHECK_THROWS(fitToFile({.shape = {2, 2000}}, "a.wav"));
    CHECK_THROWS(fitToFile({.shape = {4, 4, 5}}, "a.png"));
    CHECK_THROWS(fitToFile({.shape = {4, 4, 3}, .medium = Medium::Image}, "a.png"));
}

} // namespace gpuconv::cli::test
