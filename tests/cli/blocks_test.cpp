#include "cli/checks.hpp"
#include "cli/tiff_view.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace gpuconv::cli::test {
namespace {

using Triple = std::array<std::int64_t, 3>;

/// What some options mean along each of three axes.
struct Geometry {
    std::string_view options;
    Triple origin;
    Triple result;
    Boundary boundary = Boundary::Zero;
};

Triple indexAt(std::int64_t place, const Triple& shape) {
    return {place / shape[2] / shape[1], place / shape[2] % shape[1], place % shape[2]};
}

/// `y[i] = sum_j h[j] * x[i + s - j]`, term by term.
Numbers sumOfProducts(const Numbers& samples, const Triple& shape, const Numbers& taps, const Triple& kernel,
                      const Geometry& geometry) {
    Numbers sums(geometry.result[0] * geometry.result[1] * geometry.result[2]);
    for (std::int64_t place = 0; place < std::ssize(sums); ++place) {
        const Triple i = indexAt(place, geometry.result);
        for (std::int64_t tap = 0; tap < std::ssize(taps); ++tap) {
            const Triple j = indexAt(tap, kernel);
            Triple at{};
            for (int axis = 0; axis < 3; ++axis) {
                at[axis] =
                    sourceOf(i[axis] + geometry.origin[axis] - j[axis], shape[axis], geometry.boundary);
            }
            if (std::ranges::min(at) >= 0) {
                sums[place] += taps[tap] * samples[(at[0] * shape[1] + at[1]) * shape[2] + at[2]];
            }
        }
    }
    return sums;
}

/// Runs `gpuconv convolve`, which must take more than one block.
Array convolveInBlocks(std::string_view arguments, int block, const std::string& output = "out.npy") {
    const Outcome outcome =
        run(fmt::format("convolve {} -o {} --block {} --describe", arguments, output, block));
    CAPTURE(arguments, block, outcome.err);
    REQUIRE(outcome.succeeded);
    CHECK(outcome.out.starts_with("blocks: "));
    CHECK(outcome.err.empty());
    return readArray(output);
}

/// The sums of whole numbers are exact, so blocks must give the same bytes as the whole, metadata included.
void checkSameFile(std::string_view arguments, int block, std::string_view extension) {
    CAPTURE(arguments, block);
    const std::string exact = fmt::format("{} --method direct", arguments);
    const std::string name = fmt::format("out{}", extension);
    convolve(exact, name);
    const std::string whole = load(name);
    convolveInBlocks(exact, block, name);
    const bool isSame = load(name) == whole;
    CHECK(isSame);
}

} // namespace

TEST_CASE_METHOD(Scratch, "blocks: every mode and boundary, cut along one axis or all", "[command]") {
    const Triple shape{11, 12, 13};
    const Triple kernel{2, 3, 3};
    const Numbers samples = scrambled(11 * 12 * 13, 100);
    const Numbers taps = scrambled(2 * 3 * 3, 9);
    saveFloats("x.npy", {11, 12, 13}, samples);
    saveFloats("h.npy", {2, 3, 3}, taps);
    saveFloats("reversed.npy", {2, 3, 3}, {taps.rbegin(), taps.rend()});

    for (const Geometry& geometry :
         {Geometry{"h.npy --method fft", {0, 0, 0}, {12, 14, 15}},
          Geometry{"h.npy --boundary reflect", {0, 0, 0}, {12, 14, 15}, Boundary::Reflect},
          Geometry{"h.npy --boundary nearest", {0, 0, 0}, {12, 14, 15}, Boundary::Nearest},
          Geometry{"h.npy --mode same --boundary wrap", {0, 1, 1}, shape, Boundary::Wrap},
          Geometry{"h.npy --mode causal --boundary mirror", {0, 0, 0}, shape, Boundary::Mirror},
          Geometry{"h.npy --mode valid", {1, 2, 2}, {10, 10, 11}},
          Geometry{"h.npy --mode circular", {0, 0, 0}, shape, Boundary::Wrap},
          Geometry{"reversed.npy --correlate --mode same", {0, 1, 1}, shape},
          Geometry{"reversed.npy --correlate --mode circular", {1, 2, 2}, shape, Boundary::Wrap}}) {
        for (const int block : {1300, 1}) {
            CAPTURE(geometry.options, block);
            checkResult(convolveInBlocks(fmt::format("x.npy {}", geometry.options), block),
                        {geometry.result.begin(), geometry.result.end()},
                        sumOfProducts(samples, shape, taps, kernel, geometry), 0.02);
        }
    }
}

TEST_CASE_METHOD(Scratch, "blocks: a .npy file of any type and order", "[command]") {
    const Triple shape{5, 7, 11};
    const Numbers samples = scrambled(5 * 7 * 11, 1000);
    const Numbers taps{3, -1, 2, 7};
    saveFloats("h.npy", {2, 2}, taps);
    const Numbers expected = sumOfProducts(samples, shape, taps, {1, 2, 2}, {.result = {5, 8, 12}});

    // The complex array is (1 - 2i) times the real one.
    Numbers columnMajor(samples.size());
    Numbers complexColumnMajor(2 * samples.size());
    for (std::int64_t place = 0; place < std::ssize(samples); ++place) {
        const auto [page, row, column] = indexAt(place, shape);
        const std::int64_t stored = (column * shape[1] + row) * shape[0] + page;
        columnMajor[stored] = complexColumnMajor[2 * stored] = samples[place];
        complexColumnMajor[2 * stored + 1] = -2 * samples[place];
    }
    Numbers complexExpected;
    for (const double sum : expected) {
        complexExpected.insert(complexExpected.end(), {sum, -2 * sum});
    }
    const auto fortranFile = [](std::string_view type, const std::string& data) {
        return npyFile(fmt::format("{{'descr': '{}', 'fortran_order': True, 'shape': (5, 7, 11)}}", type),
                       data);
    };
    save("big.npy", npyFile(">i2", {5, 7, 11}, bytesOf<std::int16_t>(samples, std::endian::big)));
    save("fortran.npy", fortranFile("<f8", bytesOf<double>(columnMajor)));
    save("complex.npy", fortranFile(">c8", bytesOf<float>(complexColumnMajor, std::endian::big)));

    for (const int block : {400, 30}) {
        checkResult(convolveInBlocks("big.npy h.npy", block), {5, 8, 12}, expected, 0.02);
        checkResult(convolveInBlocks("fortran.npy h.npy", block), {5, 8, 12}, expected, 1e-9);
        checkResult(convolveInBlocks("complex.npy h.npy", block), {5, 8, 12}, complexExpected, 0.04);
    }
}

TEST_CASE_METHOD(Scratch, "blocks: banks of kernels, matrices and sounds", "[command]") {
    saveFloats("long.npy", {50}, scrambled(50, 100));
    saveFloats("channels.npy", {3, 2, 30}, scrambled(180, 100));
    saveFloats("bank.npy", {2, 3}, scrambled(6, 9));
    saveFloats("matrix.npy", {3, 2, 3}, scrambled(18, 9));
    saveFloats("down.npy", {1, 2, 3}, scrambled(6, 9));
    saveFloats("triangle.npy", {3, 3}, scrambled(9, 9));
    save("x.wav", wavFile({.channels = 2}, bytesOf<std::int16_t>(scrambled(120, 100))));

    for (const std::string_view arguments :
         {"long.npy bank.npy --axes -1", "channels.npy bank.npy --axes 2",
          "channels.npy matrix.npy --matrix full", "channels.npy down.npy --matrix full --axes 2",
          "channels.npy triangle.npy --matrix symmetric"}) {
        checkSameFile(arguments, 20, ".npy");
    }
    checkSameFile("x.wav matrix.npy --matrix full --mode circular", 20, ".wav");
    checkSameFile("x.wav down.npy --matrix full --boundary reflect --normalize", 20, ".flac");
}

TEST_CASE_METHOD(Scratch, "blocks: a stack in strips or tiles", "[command]") {
    const Triple shape{7, 19, 18};
    const Numbers samples = scrambled(7 * 19 * 18, 1000);
    const Numbers taps = scrambled(8, 7);
    saveFloats("h.npy", {2, 2, 2}, taps);
    const Numbers expected =
        sumOfProducts(samples, shape, taps, {2, 2, 2}, {.result = shape, .boundary = Boundary::Wrap});

    TiffFormat format{.pages = 7, .rows = 19, .columns = 18, .bits = 16, .compression = COMPRESSION_LZW};
    saveTiff("strips.tif", format, samples);
    format.tiled = true;
    format.mode = "wb8";
    saveTiff("tiles.tif", format, samples);
    save("imagej.tif", tiffOfOneDirectory(19, 18, "ImageJ=1.54f\nimages=7\n", std::endian::big) +
                           bytesOf<std::uint16_t>(samples, std::endian::big));

    // A result keeps the byte order of an input that has private tags.
    format.description = "ImageJ=1.54f\nimages=7\n";
    format.moreTags = [](TIFF* tiff) { setPrivateTag(tiff, 33550, {1, 2, 3}); };
    saveTiff("swapped.tif", format, samples);

    for (const std::string name : {"strips.tif", "tiles.tif", "imagej.tif", "swapped.tif"}) {
        CAPTURE(name);
        checkArray(convolveInBlocks(name + " h.npy --mode circular", 300, "out.tif"), {7, 19, 18}, expected);
        CHECK(TiffView("out.tif").tag(TIFFTAG_BITSPERSAMPLE) == 16);
        CHECK(load("out.tif").starts_with(name == "swapped.tif" ? "MM" : "II"));
    }
}

TEST_CASE_METHOD(Scratch, "blocks: pictures and hyperstacks keep their meaning", "[command]") {
    saveFloats("h.npy", {2, 2}, {0.125, 0.5, 0.25, 0.125});
    saveFloats("gain.npy", {2, 1, 2}, {1, 3, 2, 5});
    saveTiff("alpha.tif",
             {.pages = 2,
              .rows = 18,
              .columns = 11,
              .colours = 4,
              .photometric = PHOTOMETRIC_RGB,
              .compression = COMPRESSION_LZW,
              .planar = true,
              .extraSamples = {EXTRASAMPLE_UNASSALPHA}},
             scrambled(2 * 18 * 11 * 4, 256));
    saveTiff("twelve.tif", {.rows = 18, .columns = 11, .bits = 12}, scrambled(18 * 11, 4096));
    saveTiff("hyper.tif",
             {.pages = 14,
              .rows = 6,
              .columns = 9,
              .description = "ImageJ=1.54f\nimages=14\nchannels=2\nslices=7\nunit=um\n"},
             scrambled(14 * 6 * 9, 256));

    checkSameFile("alpha.tif h.npy --mode same", 150, ".tif");
    checkSameFile("twelve.tif h.npy", 30, ".tif");
    checkSameFile("twelve.tif h.npy", 30, ".png");
    checkSameFile("hyper.tif gain.npy --normalize", 100, ".tif");

    // This result outgrows 8 bits, so the work starts again for a file of floats.
    checkSameFile("hyper.tif gain.npy", 100, ".tif");
    CHECK(TiffView("out.tif").tag(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP);
}

TEST_CASE_METHOD(Scratch, "blocks: the output may be the input, and a late failure loses nothing",
                 "[command]") {
    Numbers samples = scrambled(12 * 13, 100);
    const Numbers taps{1, 2, 3, 5};
    saveFloats("h.npy", {2, 2}, taps);
    saveFloats("x.npy", {12, 13}, samples);
    checkResult(convolveInBlocks("x.npy h.npy", 1, "x.npy"), {13, 14},
                sumOfProducts(samples, {1, 12, 13}, taps, {1, 2, 2}, {.result = {1, 13, 14}}));
    CHECK(listFiles() == std::vector<std::string>{"h.npy", "x.npy"});

    samples.back() = 1e308;
    save("x.npy", npyFile("<f8", {12, 13}, bytesOf<double>(samples)));
    checkRefused("x.npy h.npy -o x.npy --block 1", "overflows double");
}

TEST_CASE_METHOD(Scratch, "blocks: a NaN counts once, however many blocks hold it", "[command]") {
    saveFloats("x.npy", {12, 13}, Numbers(12 * 13, std::nan("")));
    saveFloats("h.npy", {3, 2}, scrambled(6, 9));
    for (const std::string options : {"--boundary wrap", "--mode valid", "--mode same --normalize"}) {
        convolve("x.npy h.npy --block 1 " + options, "out.npy", "NaN or infinite values (156)");
    }
}

} // namespace gpuconv::cli::test
