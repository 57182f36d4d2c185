#include "cli/checks.hpp"
#include "cli/tiff_view.hpp"

#include <cmath>

namespace gpuconv::cli::test {
namespace {

using Codes = std::vector<std::uint16_t>;

/// The least that libpng takes for an RGB profile: a header and no tags. The rest keeps it from deflating to
/// less than libpng expects of a chunk.
std::string rgbProfile() {
    std::string profile = std::string(132, '\0') + bytesOf<std::uint8_t>(scrambled(200, 256));
    profile.replace(0, 4, bytesOf<std::uint32_t>({332}, std::endian::big));
    profile.replace(12, 12, "mntrRGB XYZ ");
    profile.replace(36, 4, "acsp");
    return profile.replace(68, 12, bytesOf<std::uint32_t>({0xf6d6, 0x10000, 0xd32d}, std::endian::big));
}

/// A row of pixels with straight alpha last, through 3 taps in mode `valid`. The taps add up to 1.
Numbers weightedByAlpha(const Numbers& pixels, std::size_t channels, const Numbers& taps) {
    Numbers result;
    for (std::size_t first = 0; first + 3 * channels <= pixels.size(); first += channels) {
        Numbers sums(channels);
        for (std::size_t tap = 0; tap < 3; ++tap) {
            const double* const pixel = &pixels[first + (2 - tap) * channels];
            for (std::size_t channel = 0; channel < channels; ++channel) {
                sums[channel] +=
                    taps[tap] * pixel[channels - 1] * (channel + 1 < channels ? pixel[channel] : 1);
            }
        }
        for (std::size_t channel = 0; channel + 1 < channels; ++channel) {
            result.push_back(sums[channel] / sums.back());
        }
        result.push_back(sums.back());
    }
    return result;
}

} // namespace

TEST_CASE_METHOD(Scratch, "alpha: colours are weighted by it, at every depth", "[command]") {
    const Numbers taps{0.5, 0.125, 0.375};
    saveFloats("h.npy", {3}, taps);
    for (const auto& [colourType, channels] : {std::pair{4, 2}, {6, 4}}) {
        for (const int bits : {8, 16}) {
            CAPTURE(channels, bits);
            const Numbers pixels = scrambled(12 * channels, 1 << bits);
            const Numbers expected = weightedByAlpha(pixels, channels, taps);
            save("x.png", pngFile({1, 12, colourType, bits}, pixels));
            checkResult(convolve("x.png h.npy --mode valid --method fft", "y.png"), {1, 10, channels},
                        expected, 0.51);

            saveTiff("x.tif",
                     {.columns = 12,
                      .colours = channels,
                      .bits = bits,
                      .photometric = channels == 4 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK,
                      .extraSamples = {EXTRASAMPLE_UNASSALPHA}},
                     pixels);
            checkResult(convolve("x.tif h.npy --mode valid", "y.tif"), {1, 10, channels}, expected, 0.51);
            CHECK(TiffView("y.tif").extraSamples() == Codes{EXTRASAMPLE_UNASSALPHA});
        }
    }
}

TEST_CASE_METHOD(Scratch, "alpha: white on clear has no dark fringe, however alpha is stored", "[command]") {
    saveFloats("mean.npy", {3}, Numbers(3, 1.0 / 3));
    const Numbers fringe{255, 255, 255, 85, 0, 0, 0, 0};
    const Numbers pixels{255, 255, 255, 255, 9, 0, 0, 0, 9, 0, 0, 0, 9, 0, 0, 0};
    save("alpha.png", pngFile({1, 4, 6}, pixels));
    save("palette.png",
         pngFile({1, 4, 3, 1, false, bytesOf<std::uint8_t>({9, 0, 0, 255, 255, 255}), {'\0'}}, {1, 0, 0, 0}));
    save("key.png", pngFile({1, 4, 2, 8, false, "", bytesOf<std::uint16_t>({9, 0, 0}, std::endian::big)},
                            {255, 255, 255, 9, 0, 0, 9, 0, 0, 9, 0, 0}));
    for (const std::string name : {"alpha.png", "palette.png", "key.png"}) {
        checkResult(convolve(name + " mean.npy --mode valid --method fft", "y.png"), {1, 2, 4}, fringe);
    }
    save("grey.png",
         pngFile({1, 4, 0, 2, false, "", bytesOf<std::uint16_t>({1}, std::endian::big)}, {3, 1, 1, 1}));
    checkResult(convolve("grey.png mean.npy --mode valid", "y.png"), {1, 2, 2}, {255, 85, 0, 0});

    // Kernels for each colour, with and without one for alpha, a bank, and a matrix of the colours alone.
    saveFloats("three.npy", {1, 3, 3}, Numbers(9, 1.0 / 3));
    saveFloats("four.npy", {1, 3, 4}, Numbers(12, 1.0 / 3));
    checkResult(convolve("alpha.png three.npy --mode valid", "y.png"), {1, 2, 4}, fringe);
    checkResult(convolve("alpha.png four.npy --mode valid", "y.png"), {1, 2, 4}, fringe);
    checkResult(convolve("grey.png three.npy --mode valid", "y.png"), {1, 2, 4}, fringe);
    saveFloats("bank.npy", {2, 1, 3, 1}, {1, 1, 1, 0, 0, 0.2});
    checkResult(convolve("grey.png bank.npy --mode valid --axes 1,2"), {2, 1, 2, 2},
                {765, 85, 0, 0, 51, 255, 0, 0});
    saveFloats("toGrey.npy", {1, 3, 3}, Numbers(9, 1.0 / 9));
    checkResult(convolve("alpha.png toGrey.npy --mode valid --matrix full", "y.png"), {1, 2, 2},
                {255, 85, 0, 0});

    TiffFormat format{
        .columns = 4, .colours = 4, .photometric = PHOTOMETRIC_RGB, .extraSamples = {EXTRASAMPLE_ASSOCALPHA}};
    Numbers multiplied(16);
    std::fill_n(multiplied.begin(), 4, 255);
    saveTiff("x.tif", format, multiplied);
    checkResult(convolve("x.tif mean.npy --mode valid", "y.tif"), {1, 2, 4}, {85, 85, 85, 85, 0, 0, 0, 0});
    CHECK(TiffView("y.tif").extraSamples() == Codes{EXTRASAMPLE_ASSOCALPHA});
    checkResult(convolve("x.tif mean.npy --mode valid", "y.png"), {1, 2, 4}, fringe);

    format.bits = 32;
    format.sampleFormat = SAMPLEFORMAT_IEEEFP;
    std::fill_n(multiplied.begin(), 4, 1);
    saveTiff("x.tif", format, multiplied);
    checkResult(convolve("x.tif mean.npy --mode valid --normalize", "y.png"), {1, 2, 4}, fringe);
}

TEST_CASE_METHOD(Scratch, "alpha: a kernel's gain changes colours, and not opacity", "[command]") {
    saveFloats("edges.npy", {2}, {1, -1});
    saveFloats("double.npy", {2}, {1, 1});
    saveFloats("sharpen.npy", {3}, {-1, 3, -1});
    save("opaque.png", pngFile({1, 2, 4}, {10, 255, 40, 255}));
    checkResult(convolve("opaque.png edges.npy"), {1, 3, 2}, {10, 255, 30, 255, -40, 255});
    checkResult(convolve("opaque.png double.npy", "y.png"), {1, 3, 2}, {10, 255, 50, 255, 40, 255});

    save("half.png", pngFile({1, 2, 4}, {10, 128, 40, 128}));
    checkResult(convolve("half.png edges.npy --mode valid", "y.png"), {1, 1, 2}, {30, 128});
    checkResult(convolve("half.png double.npy --mode valid", "y.png"), {1, 1, 2}, {50, 128});

    save("edge.png", pngFile({1, 4, 4}, {100, 255, 100, 255, 0, 0, 0, 0}));
    checkResult(convolve("edge.png sharpen.npy --mode valid", "y.png"), {1, 2, 2}, {100, 255, 0, 0});

    // A matrix with entries for alpha mixes it as asked, and a kernel's own alpha weighs its taps.
    saveFloats("swap.npy", {2, 2}, {0, 1, 1, 0});
    checkResult(convolve("half.png swap.npy --matrix full", "y.png"), {1, 2, 2}, {128, 10, 128, 40});
    save("dot.png", pngFile({}, {2}));
    save("kernel.png", pngFile({1, 2, 4}, {100, 51, 100, 0}));
    checkResult(convolve("dot.png kernel.png"), {1, 2}, {40, 0});
}

TEST_CASE_METHOD(Scratch, "alpha: other extra samples are data of their own", "[command]") {
    saveFloats("mean.npy", {2}, {0.5, 0.5});
    saveTiff("x.tif",
             {.columns = 2,
              .colours = 4,
              .photometric = PHOTOMETRIC_RGB,
              .extraSamples = {EXTRASAMPLE_UNSPECIFIED}},
             {200, 200, 200, 100, 0, 0, 0, 0});
    checkResult(convolve("x.tif mean.npy --mode valid", "y.tif"), {1, 1, 4}, {100, 100, 100, 50});
    CHECK(TiffView("y.tif").extraSamples() == Codes{EXTRASAMPLE_UNSPECIFIED});
    checkRefused("x.tif mean.npy -o y.png", "for alpha");

    const Codes alphaFirst{EXTRASAMPLE_UNASSALPHA, EXTRASAMPLE_UNSPECIFIED};
    saveTiff("x.tif", {.columns = 2, .colours = 3, .extraSamples = alphaFirst}, {200, 254, 10, 0, 0, 30});
    checkResult(convolve("x.tif mean.npy --mode valid", "y.tif"), {1, 1, 3}, {200, 127, 20});
    CHECK(TiffView("y.tif").extraSamples() == alphaFirst);
    CHECK(TiffView("y.tif").tag(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISBLACK);
}

TEST_CASE_METHOD(Scratch, "pictures: palettes and look-up tables", "[command]") {
    saveFloats("one.npy", {1}, {1});
    for (const int scale : {1, 256, 257}) {
        saveTiff("x.tif", {.columns = 2, .photometric = PHOTOMETRIC_PALETTE, .paletteScale = scale},
                 {3, 200});
        checkArray(readArray("x.tif"), {1, 2, 3}, {3, 252, 7, 200, 55, 7});
    }
    saveTiff("x.tif",
             {.colours = 2, .photometric = PHOTOMETRIC_PALETTE, .extraSamples = {EXTRASAMPLE_UNASSALPHA}},
             {3, 128});
    checkResult(convolve("x.tif one.npy", "y.png"), {1, 1, 4}, {3, 252, 7, 128});

    for (const int photometric : {PHOTOMETRIC_PALETTE, PHOTOMETRIC_MINISWHITE}) {
        saveTiff("x.tif", {.pages = 2, .photometric = photometric, .description = "ImageJ=1\nimages=2\n"},
                 {3, 200});
        const Array result = convolve("x.tif one.npy", "y.tif");
        checkResult(result, {2, 1, 1}, {3, 200});
        CHECK(TiffView("y.tif").tag(TIFFTAG_PHOTOMETRIC) == photometric);
        CHECK(result.info.image.colours.value_or(ColourModel{}).lookUpTable ==
              readArray("x.tif").info.image.colours.value_or(ColourModel{}).lookUpTable);
    }
    saveTiff("x.tif",
             {.bits = 32, .sampleFormat = SAMPLEFORMAT_IEEEFP, .photometric = PHOTOMETRIC_MINISWHITE},
             {0.25});
    checkResult(convolve("x.tif one.npy", "y.tif"), {1, 1}, {0.25});
    CHECK(TiffView("y.tif").tag(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE);
}

TEST_CASE_METHOD(Scratch, "pictures: white stays white at every depth", "[command]") {
    saveFloats("one.npy", {1}, {1});
    saveFloats("colour.npy", {1, 1, 3}, {1, 1, 0});
    for (const auto& [bits, pngWhite] :
         {std::pair{1, 1.0}, {2, 3}, {3, 15}, {4, 15}, {6, 255}, {12, 65535}}) {
        CAPTURE(bits);
        const double white = (1 << bits) - 1;
        const Numbers pixels{white, 0, 0, 0, white, white};
        saveTiff("x.tif", {.rows = 2, .columns = 3, .bits = bits}, pixels);
        checkResult(convolve("x.tif one.npy", "y.tif"), {2, 3}, pixels);
        CHECK(TiffView("y.tif").tag(TIFFTAG_BITSPERSAMPLE) == bits);
        checkResult(convolve("x.tif one.npy", "y.png"), {2, 3}, {pngWhite, 0, 0, 0, pngWhite, pngWhite});
    }
    saveTiff("x.tif",
             {.bits = 1, .photometric = PHOTOMETRIC_MINISWHITE, .compression = COMPRESSION_CCITTFAX4}, {0});
    checkResult(convolve("x.tif one.npy", "y.tif"), {1, 1}, {1});
    for (const std::string output : {"y.png", "y.tif"}) {
        checkResult(convolve("x.tif colour.npy", output), {1, 1, 3}, {255, 255, 0});
    }
}

TEST_CASE_METHOD(Scratch, "pictures: orientation, profile and pixel size pass between PNG and TIFF",
                 "[command]") {
    saveFloats("one.npy", {1}, {1});
    const std::string profile = rgbProfile();
    const std::string profileChunk = pngChunk("iCCP", std::string("wide\0\0", 6) + deflated(profile));
    const std::string gamma = pngChunk("gAMA", bytesOf<std::uint32_t>({55555}, std::endian::big));
    const std::string pixelSize =
        pngChunk("pHYs", bytesOf<std::uint32_t>({11811, 5000}, std::endian::big) + '\1');
    const auto exif = [](std::endian order) {
        return pngChunk("eXIf",
                        (order == std::endian::big ? "MM" : "II") + bytesOf<std::uint16_t>({42}, order) +
                            bytesOf<std::uint32_t>({8}, order) + bytesOf<std::uint16_t>({1, 274, 3}, order) +
                            bytesOf<std::uint32_t>({1}, order) + bytesOf<std::uint16_t>({6, 0, 0, 0}, order));
    };
    save("x.png",
         pngFile({.colourType = 2, .chunks = gamma + profileChunk + pixelSize + exif(std::endian::little)},
                 {1, 2, 3}));

    convolve("x.png one.npy", "y.png");
    for (const std::string& chunk : {profileChunk, gamma, pixelSize, exif(std::endian::big)}) {
        CHECK(contains(load("y.png"), chunk));
    }

    convolve("x.png one.npy", "y.tif");
    convolve("y.tif one.npy", "z.tif");
    const TiffView view("z.tif");
    CHECK(view.tag(TIFFTAG_ORIENTATION) == 6);
    CHECK(view.tag(TIFFTAG_RESOLUTIONUNIT) == RESUNIT_CENTIMETER);
    CHECK(view.tag<float>(TIFFTAG_XRESOLUTION) == Approx(118.11));
    CHECK(view.tag<float>(TIFFTAG_YRESOLUTION) == 50);
    CHECK(std::ranges::equal(view.list<char>(TIFFTAG_ICCPROFILE), profile));

    const Array back = convolve("z.tif one.npy", "z.png");
    CHECK(contains(load("z.png"), pixelSize));
    CHECK(contains(load("z.png"), exif(std::endian::big)));
    CHECK(back.info.image.colours.value_or(ColourModel{}).profile == Bytes(profile.begin(), profile.end()));

    // A profile for RGB does not describe grey.
    saveFloats("grey.npy", {1, 3}, {1, 1, 1});
    convolve("x.png grey.npy --matrix full", "grey.png");
    CHECK(!contains(load("grey.png"), "iCCP"));
    CHECK(contains(load("grey.png"), pixelSize));
}

TEST_CASE_METHOD(Scratch, "pictures: a GeoTIFF stays in its place on the map", "[command]") {
    saveFloats("h.npy", {3, 5}, Numbers(15, 0.1));
    saveTiff("x.tif",
             {.mode = "wb",
              .moreTags =
                  [](TIFF* tiff) {
                      setPrivateTag(tiff, 33550, {30, 20, 0});
                      setPrivateTag(tiff, 33922, {0, 0, 0, 500000, 4000000, 0});
                  }},
             {10});
    checkResult(convolve("x.tif h.npy", "y.tif"), {3, 5}, Numbers(15, 1));
    CHECK(TiffView("y.tif").list<double>(33550) == Numbers{30, 20, 0});
    CHECK(TiffView("y.tif").list<double>(33922) == Numbers{2, 1, 0, 500000, 4000000, 0});
}

} // namespace gpuconv::cli::test
