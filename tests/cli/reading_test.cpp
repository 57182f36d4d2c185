#include "cli/checks.hpp"

#include <fmt/format.h>
#include <sndfile.h>

#include <cmath>
#include <limits>

namespace gpuconv::cli::test {
namespace {

template <class T>
void checkNpyType(std::string_view code, const Numbers& numbers, std::int64_t parts = 1) {
    CAPTURE(code);
    const Shape shape{std::ssize(numbers) / parts};
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        const std::string type = fmt::format("{}{}", order == std::endian::little ? '<' : '>', code);
        const Array array = read("a.npy", npyFile(type, shape, bytesOf<T>(numbers, order)));
        checkArray(array, shape, numbers);
        CHECK(array.info.isComplex == (parts == 2));
    }
}

/// Overwrites the value of a tag of a little-endian TIFF file that has a single 16-bit number.
std::string withTiffTag(std::string file, double tag, double value) {
    const std::size_t entry = file.rfind(bytesOf<std::uint16_t>({tag, TIFF_SHORT, 1, 0}));
    REQUIRE(entry != std::string::npos);
    return file.replace(entry, 12,
                        bytesOf<std::uint16_t>({tag, TIFF_LONG}) + bytesOf<std::uint32_t>({1, value}));
}

} // namespace

TEST_CASE_METHOD(Scratch, "npy: every number type in both byte orders", "[files]") {
    checkNpyType<std::uint8_t>("b1", {1, 0, 1});
    checkNpyType<std::uint8_t>("u1", {0, 7, 255});
    checkNpyType<std::int8_t>("i1", {-128, 7, 127});
    checkNpyType<std::uint16_t>("u2", {0, 258, 65535});
    checkNpyType<std::int16_t>("i2", {-32768, 258, 32767});
    checkNpyType<std::uint32_t>("u4", {0, 16777217, 4294967295});
    checkNpyType<std::int32_t>("i4", {-2147483648, 16777217, 2147483647});
    checkNpyType<std::uint64_t>("u8", {0, 0x1p40 + 1, 0x1p63});
    checkNpyType<std::int64_t>("i8", {-0x1p63, 0x1p40 + 1, -1});
    checkNpyType<float>("f4", {-1.5, 0x1p-140, 0x1p100});
    checkNpyType<double>("f8", {0.1, -1e300, 1e-300});
    checkNpyType<long double>(fmt::format("f{}", sizeof(long double)), {0.1, -1e300});
    checkNpyType<float>("c8", {1, -2, 3.5, 4}, 2);
    checkNpyType<double>("c16", {0.1, -0.2, 3, 4}, 2);
    checkNpyType<long double>(fmt::format("c{}", 2 * sizeof(long double)), {0.1, -0.2, 3, 4}, 2);
}

TEST_CASE_METHOD(Scratch, "npy: float16", "[files]") {
    const Numbers patterns{0x3c00, 0xc100, 0x7bff, 0x0400, 0x03ff, 0x0001, 0x0000, 0xfc00};
    checkArray(
        read("a.npy", npyFile(">f2", {8}, bytesOf<std::uint16_t>(patterns, std::endian::big))), {8},
        {1, -2.5, 65504, 0x1p-14, 1023 * 0x1p-24, 0x1p-24, 0, -std::numeric_limits<double>::infinity()});
    CHECK(std::isnan(numbersOf(read("a.npy", npyFile("<f2", {1}, bytesOf<std::uint16_t>({0x7e00}))))[0]));
}

TEST_CASE_METHOD(Scratch, "npy: versions, orders and spellings of the header", "[files]") {
    const std::string data = bytesOf<std::int16_t>({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    for (const int version : {1, 2, 3}) {
        const auto file =
            npyFile("{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3, 2), }  ", data, version);
        checkArray(read("a.NPY", file), {2, 3, 2}, {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11});
    }
    checkArray(read("a.npy", npyFile("{'descr': '<c8', 'fortran_order': True, 'shape': (2, 2)}",
                                     bytesOf<float>({1, 2, 3, 4, 5, 6, 7, 8}))),
               {2, 2}, {1, 2, 5, 6, 3, 4, 7, 8});
    checkArray(read("a.npy", npyFile(R"({"shape":(1L,2L),"fortran_order":False,"descr":"|u1"})", "ab")),
               {1, 2}, {97, 98});
    checkArray(read("a.npy", npyFile("{'descr': '|u1', 'fortran_order': False, 'shape': ()}", "a")), {1},
               {97});

    // The last value of a key counts, as in NumPy.
    checkArray(
        read("a.npy",
             npyFile("{'descr': '>U1', 'shape': (3,), 'fortran_order': False, 'descr': 'u1', 'shape': (2,)}",
                     "abcdef")),
        {2}, {97, 98});
}

TEST_CASE_METHOD(Scratch, "npy: what is not an array of numbers is refused", "[files]") {
    checkUnreadable("a.npy", npyFile("|O", {1}, "12345678"), "'|O'");
    checkUnreadable("a.npy", npyFile("<U1", {1}, "1234"), "'<U1'");
    checkUnreadable("a.npy", npyFile("<i3", {1}, "123"), "'<i3'");
    checkUnreadable("a.npy",
                    npyFile("{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (1,)}", "1234"),
                    "records");
    checkUnreadable("a.npy", npyFile("{'descr': '<f4', 'shape': (1,)}", "1234"), "header is damaged");
    checkUnreadable("a.npy", npyFile("<f4", {-1}, "1234"), "header is damaged");
    checkUnreadable("a.npy", npyFile("{}", "", 4), "version 4.0");
    checkUnreadable("a.npy", "PK\3\4 an archive", "not a NumPy");
    checkUnreadable("a.npy", npyFile("<f4", {3, 0}, ""), "empty");
    checkUnreadable("a.npy", "", "empty");
    checkUnreadable("a.dat", "neither a sound nor a picture", "unknown format");
}

TEST_CASE_METHOD(Scratch, "sound: frames by channels, with a full scale of 1", "[files]") {
    const Numbers expected{-1, 0.5, 0, -0.25};
    const Array stereo = read(
        "a.WAV", wavFile({.channels = 2, .rate = 11025}, bytesOf<std::int16_t>({-32768, 16384, 0, -8192})));
    checkArray(stereo, {2, 2}, expected);
    CHECK(stereo.info.sampleRate == 11025);
    CHECK(stereo.info.hasChannels);

    checkArray(read("a.wav", wavFile({.bits = 8}, bytesOf<std::uint8_t>({0, 192, 128, 96}))), {4}, expected);
    checkArray(read("a.wav", wavFile({.bits = 24}, bytesOf<std::uint8_t>({0, 0, 128, 1, 0, 0}))), {2},
               {-1, 0x1p-23});
    checkArray(read("a.wav", wavFile({.bits = 32}, bytesOf<std::int32_t>({0x1p30 + 1}))), {1},
               {0.5 + 0x1p-31});
    checkArray(read("a.wav", wavFile({.bits = 64, .isFloat = true}, bytesOf<double>({0.1, 3}))), {2},
               {0.1, 3});
    checkArray(read("a.wav", wavFile({.bits = 32, .isFloat = true, .order = std::endian::big},
                                     bytesOf<float>(expected, std::endian::big))),
               {4}, expected);

    for (const int container : {SF_FORMAT_FLAC, SF_FORMAT_WAVEX, SF_FORMAT_RF64}) {
        const std::string name = container == SF_FORMAT_FLAC ? "a.flac" : "a.wav";
        Numbers samples = scrambled(3 * 5000, 32768);
        saveWithSndfile(name, container | SF_FORMAT_PCM_16, 3, samples);
        std::ranges::for_each(samples, [](double& sample) { sample /= 32768; });
        checkArray(readArray(name), {5000, 3}, samples);
    }
    checkUnreadable("a.wav", wavFile({}, ""), "empty");
}

TEST_CASE_METHOD(Scratch, "png: every colour type and depth, at the stored scale", "[files]") {
    const bool interlaced = GENERATE(false, true);
    for (const int bits : {1, 2, 4, 8, 16}) {
        CAPTURE(interlaced, bits);
        const Numbers grey = scrambled(11 * 13, 1 << bits);
        checkArray(read("a.png", pngFile({11, 13, 0, bits, interlaced}, grey)), {11, 13}, grey);
    }
    for (const auto& [colourType, colours] : {std::pair{4, 2}, {2, 3}, {6, 4}}) {
        for (const int bits : {8, 16}) {
            const Numbers pixels = scrambled(11 * 13 * colours, 1 << bits);
            checkArray(read("a.png", pngFile({11, 13, colourType, bits, interlaced}, pixels)),
                       {11, 13, colours}, pixels);
        }
    }

    const std::string palette = bytesOf<std::uint8_t>({1, 2, 3, 40, 50, 60, 255, 0, 9});
    checkArray(read("a.png", pngFile({1, 3, 3, 2, interlaced, palette}, {2, 0, 1})), {1, 3, 3},
               {255, 0, 9, 1, 2, 3, 40, 50, 60});
    checkArray(read("a.png", pngFile({1, 2, 3, 8, interlaced, palette, "\x10"}, {2, 0})), {1, 2, 4},
               {255, 0, 9, 255, 1, 2, 3, 16});
}

TEST_CASE_METHOD(Scratch, "tiff: every arrangement of a colour stack", "[files]") {
    const bool tiled = GENERATE(false, true);
    const bool planar = GENERATE(false, true);
    const int compression =
        GENERATE(COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_PACKBITS);
    const std::string mode = GENERATE("wl", "wb", "w8");
    CAPTURE(tiled, planar, compression, mode);

    const Numbers samples = scrambled(2 * 37 * 21 * 3, 65536);
    saveTiff("a.tiff",
             {.pages = 2,
              .rows = 37,
              .columns = 21,
              .colours = 3,
              .bits = 16,
              .photometric = PHOTOMETRIC_RGB,
              .compression = compression,
              .planar = planar,
              .tiled = tiled,
              .mode = mode.c_str()},
             samples);
    checkArray(readArray("a.tiff"), {2, 37, 21, 3}, samples);
}

TEST_CASE_METHOD(Scratch, "tiff: sample types", "[files]") {
    const bool tiled = GENERATE(false, true);
    const auto check = [&](int sampleFormat, int bits, const Numbers& samples) {
        CAPTURE(tiled, sampleFormat, bits);
        const int rows = static_cast<int>(samples.size() / 3);
        saveTiff("a.tif",
                 {.rows = rows,
                  .columns = 3,
                  .bits = bits,
                  .sampleFormat = sampleFormat,
                  .tiled = tiled,
                  .mode = "wb"},
                 samples);
        checkArray(readArray("a.tif"), {rows, 3}, samples);
    };
    for (const int bits : {1, 2, 4, 8, 12}) {
        check(SAMPLEFORMAT_UINT, bits, scrambled(20 * 3, 1 << bits));
    }
    check(SAMPLEFORMAT_INT, 16, {-32768, 5, 32767});
    check(SAMPLEFORMAT_INT, 32, {-16777217, 5, 2147483647});
    check(SAMPLEFORMAT_IEEEFP, 32, {-1.5, 0x1p100, 3});
    check(SAMPLEFORMAT_IEEEFP, 64, {0.1, -1e300, 3});
}

TEST_CASE_METHOD(Scratch, "tiff: colour models", "[files]") {
    saveTiff("a.tif", {.columns = 2, .photometric = PHOTOMETRIC_MINISWHITE}, {0, 55});
    checkArray(readArray("a.tif"), {1, 2}, {255, 200});

    saveTiff("a.tif", {.columns = 2, .bits = 4, .photometric = PHOTOMETRIC_PALETTE}, {3, 15});
    checkArray(readArray("a.tif"), {1, 2, 3}, {3, 252, 7, 15, 240, 7});

    Numbers orange;
    for (int pixel = 0; pixel < 20 * 20; ++pixel) {
        orange.insert(orange.end(), {240, 130, 20});
    }
    saveTiff("a.tif",
             {.rows = 20,
              .columns = 20,
              .colours = 3,
              .photometric = PHOTOMETRIC_YCBCR,
              .compression = COMPRESSION_JPEG},
             orange);
    CHECK(std::ranges::equal(numbersOf(readArray("a.tif")), orange,
                             [](double a, double b) { return std::abs(a - b) < 4; }));

    saveTiff("a.tif", {.colours = 4, .photometric = PHOTOMETRIC_SEPARATED}, {1, 2, 3, 4});
    checkUnreadable("a.tif", load("a.tif"), "convert it to RGB");
}

TEST_CASE_METHOD(Scratch, "tiff: a preview is no page, and pages must match", "[files]") {
    saveTiff("a.tif", {.columns = 3}, {1, 2, 3});
    saveTiff("a.tif", {.preview = true, .mode = "a"}, {9});
    saveTiff("a.tif", {.columns = 3, .mode = "a"}, {4, 5, 6});
    checkArray(readArray("a.tif"), {2, 1, 3}, {1, 2, 3, 4, 5, 6});

    saveTiff("a.tif", {.columns = 2, .mode = "a"}, {7, 8});
    checkUnreadable("a.tif", load("a.tif"), "page 3 is 1 x 2");
}

TEST_CASE_METHOD(Scratch, "a file cut at any byte is refused", "[files]") {
    const Numbers samples = scrambled(2 * 18 * 3, 256);
    save("a.npy", npyFile("<f4", {108}, bytesOf<float>(samples)));
    save("a.wav", wavFile({.channels = 2}, bytesOf<std::int16_t>(samples)));
    saveWithSndfile("long.wav", SF_FORMAT_RF64 | SF_FORMAT_PCM_16, 2, samples);
    saveWithSndfile("a.flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_16, 1, scrambled(9000, 2));
    save("a.png", pngFile({18, 2, 2}, samples));
    saveTiff("a.tif", {.pages = 2, .rows = 18, .columns = 3}, samples);
    saveTiff("lzw.tif", {.pages = 2, .rows = 18, .columns = 3, .compression = COMPRESSION_LZW, .tiled = true},
             samples);
    saveTiff("short.tif", {.pages = 2, .rows = 3, .columns = 18, .mode = "wb"}, samples);
    saveTiff("big.tif", {.pages = 2, .rows = 3, .columns = 18, .mode = "w8"}, samples);

    for (const std::string& name : listFiles()) {
        const std::string whole = load(name);
        REQUIRE(refusalOf(name, whole).empty());
        for (std::size_t size = 16; size < whole.size(); ++size) {
            CAPTURE(size, whole.size());
            checkUnreadable(name, whole.substr(0, size), "truncated");
        }
    }
}

TEST_CASE_METHOD(Scratch, "a header that promises more than the file holds is refused", "[files]") {
    checkUnreadable("a.npy", npyFile("<f8", {1000000, 1000000}, "12345678"), "promises 8000000000000 bytes");
    checkUnreadable("a.npy", npyFile("<f4", {1LL << 32, 1LL << 32, 1}, "1234"), "truncated");
    checkUnreadable("a.npy", npyFile("<f4", {(1LL << 62) + 1}, "1234"), "truncated");

    std::string wav = wavFile({}, "1234");
    checkUnreadable("a.wav", wav.replace(wav.size() - 8, 4, bytesOf<std::uint32_t>({4e9})),
                    "promises 4000000000 bytes");

    // The count of frames has 36 bits, and ends at byte 26.
    saveWithSndfile("a.flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_16, 1, scrambled(100, 256));
    checkUnreadable("a.flac", load("a.flac").replace(21, 5, "\xff\xff\xff\xff\xff"),
                    "promises 68719476735 frames");

    checkUnreadable("a.png", pngFile({2000000000, 2000000000}, {}),
                    "promises 2000000000 x 2000000000 pixels");
    checkUnreadable("a.png", pngFile({40, 10}, scrambled(30 * 10, 256)), "image data");

    const int compression = GENERATE(COMPRESSION_NONE, COMPRESSION_LZW);
    saveTiff("a.tif", {.rows = 4, .columns = 4, .compression = compression, .mode = "wl"},
             scrambled(16, 256));
    const std::string tiff = load("a.tif");
    checkUnreadable("a.tif", withTiffTag(tiff, TIFFTAG_IMAGEWIDTH, 2e9), "truncated");
    checkUnreadable("a.tif",
                    withTiffTag(withTiffTag(tiff, TIFFTAG_IMAGELENGTH, 2e9), TIFFTAG_ROWSPERSTRIP, 2e9),
                    "truncated");
}

} // namespace gpuconv::cli::test
