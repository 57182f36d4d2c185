#include "cli/checks.hpp"

#include <cmath>

// Values that a float, or the encoding of the output, cannot hold.
namespace gpuconv::cli::test {

TEST_CASE_METHOD(Scratch, "range: wide integers come back unchanged", "[command]") {
    saveFloats("one.npy", {3}, {0, 1, 0});
    const std::string options = " one.npy --mode same --method fft";

    const Numbers counts{100000001, 4294967295, 0, 16777217};
    saveTiff("x.tif", {.rows = 2, .columns = 2, .bits = 32}, counts);
    const Array image = convolve("x.tif" + options, "y.tif");
    checkArray(image, {2, 2}, counts);
    CHECK(image.info.encoding == Encoding{NumberKind::Unsigned, 32});

    const Numbers samples{2147483647, -2147483648, 123456789, -1};
    save("x.wav", wavFile({.bits = 32}, bytesOf<std::int32_t>(samples)));
    convolve("x.wav" + options, "y.wav");
    CHECK(load("y.wav").ends_with(bytesOf<std::int32_t>(samples)));

    const Numbers times{1700000000001, -123456789};
    save("x.npy", npyFile("<i8", {2}, bytesOf<std::int64_t>(times)));
    for (const std::string output : {"y.npy", "y.wav"}) {
        checkResult(convolve("x.npy" + options, output, output == "y.wav" ? "48000 Hz" : ""), {2}, times);
    }
    checkResult(convolve("x.npy" + options, "y.tif"), {1, 2}, times);
    checkResult(convolve("one.npy x.npy"), {4}, {0, times[0], times[1], 0});

    save("small.npy", npyFile("<i8", {1}, bytesOf<std::int64_t>({2})));
    CHECK(convolve("one.npy small.npy").info.encoding.bits == 32);

    save("odd.npy", npyFile("<i8", {1}, std::string("\1\0\0\0\0\0\x20\0", 8)));
    checkRefused("odd.npy one.npy -o y.npy", "9007199254740993, which has more digits than a double");
}

TEST_CASE_METHOD(Scratch, "range: a loud sound is written in float, or refused", "[command]") {
    saveFloats("loud.npy", {1}, {4});
    save("x.wav", wavFile({}, bytesOf<std::int16_t>({16384, -4096})));
    const Array loud = convolve("x.wav loud.npy", "y.wav");
    checkArray(loud, {2}, {2, -0.5});
    CHECK(loud.info.encoding == Encoding{NumberKind::Float, 32});

    checkRefused("x.wav loud.npy -o y.flac", "reaches 2, outside the 16-bit range");
    for (const std::string output : {"y.wav", "y.flac"}) {
        checkArray(convolve("x.wav loud.npy --clip", output), {2}, {1 - 0x1p-15, -0.5});
        checkArray(convolve("x.wav loud.npy --normalize", output), {2}, {1 - 0x1p-15, -0.25});
    }
    checkRefused("x.wav loud.npy -o y.flac --clip --normalize", "excludes");

    save("deep.wav", wavFile({.bits = 32}, bytesOf<std::int32_t>({0x1p30 + 1})));
    checkArray(convolve("deep.wav loud.npy", "y.wav"), {1}, {2 + 0x1p-29});

    saveSound("nan.wav", 1, {std::nan("")});
    checkRefused("nan.wav loud.npy -o y.flac", "NaN");
}

TEST_CASE_METHOD(Scratch, "range: a picture stops at black and white, and measurements do not", "[command]") {
    saveFloats("edges.npy", {2}, {2, -2});
    saveTiff("picture.tif", {.columns = 2}, {200, 150});
    checkResult(convolve("picture.tif edges.npy", "y.tif", "clipped 3 of 3"), {1, 3}, {255, 0, 0});
    checkResult(convolve("picture.tif edges.npy --clip", "y.png"), {1, 3}, {255, 0, 0});
    checkResult(convolve("picture.tif edges.npy --normalize", "y.png"), {1, 3}, {255, 73, 0});

    saveTiff("deep.tif", {.columns = 2, .bits = 16}, {200, 150});
    saveTiff("imagej.tif", {.columns = 2, .photometric = PHOTOMETRIC_PALETTE, .description = "ImageJ=1\n"},
             {200, 150});
    for (const std::string name : {"deep.tif", "imagej.tif"}) {
        const Array result = convolve(name + " edges.npy", "y.tif");
        checkResult(result, {1, 3}, {400, -100, -300});
        CHECK(result.info.encoding == Encoding{NumberKind::Float, 32});
    }
    checkResult(convolve("deep.tif edges.npy --clip", "y.tif"), {1, 3}, {400, 0, 0});

    saveFloats("one.npy", {1}, {1});
    saveFloats("bright.npy", {1, 2}, {1000, 200});
    saveFloats("dim.npy", {1, 2}, {1, 0.2});
    checkRefused("bright.npy one.npy -o y.png", "reaches 1000");
    checkRefused("dim.npy one.npy -o y.png", "black");
    checkResult(convolve("dim.npy one.npy --normalize", "y.png"), {1, 2}, {255, 51});
    checkResult(convolve("bright.npy one.npy --normalize"), {1, 2}, {1, 0.2});
}

TEST_CASE_METHOD(Scratch, "range: what overflows float is computed in double", "[command]") {
    saveFloats("x.npy", {1, 400}, Numbers(400, 1e36));
    saveFloats("ones.npy", {301}, Numbers(301, 1));
    saveFloats("tens.npy", {301}, Numbers(301, 10));
    checkResult(convolve("x.npy ones.npy --mode valid"), {1, 100}, Numbers(100, 3.01e38), 1e32);
    checkResult(convolve("x.npy tens.npy --mode valid", "y.tif"), {1, 100}, Numbers(100, 3.01e39), 1e33);

    save("huge.npy", npyFile("<f8", {400}, bytesOf<double>(Numbers(400, 1e307))));
    checkRefused("huge.npy ones.npy -o y.npy", "overflows double");

    saveSound("x.wav", 1, {1e36, -1e36, 1e36, 0});
    CHECK(contains(run("spectrogram x.wav -o y.png --segment 4").err, "overflows"));
}

TEST_CASE_METHOD(Scratch, "range: a kernel of doubles does not force double, and --precision chooses",
                 "[command]") {
    const std::string smallGpu = "GPUCONV_LIMITS=fp64=0,int64=0";
    saveTiff("photo.tif", {.columns = 2}, {200, 150});
    save("tenth.npy", npyFile("<f8", {1}, bytesOf<double>({0.1})));
    CHECK(run("convolve photo.tif tenth.npy -o soft.png", smallGpu).succeeded);
    checkArray(readArray("soft.png"), {1, 2}, {20, 15});

    CHECK(convolve("photo.tif tenth.npy").info.encoding.bits == 32);
    CHECK(convolve("photo.tif tenth.npy --precision double").info.encoding.bits == 64);
    CHECK(convolve("tenth.npy tenth.npy").info.encoding.bits == 64);
    CHECK(convolve("tenth.npy tenth.npy --precision single").info.encoding.bits == 32);
    checkRefused("tenth.npy tenth.npy -o y.npy", "give --precision single", smallGpu);
    CHECK(run("convolve tenth.npy tenth.npy -o y.npy --precision single", smallGpu).succeeded);

    // Float would round these taps to 0, and to another whole number.
    for (const double tap : {1e-60, 123456789.0}) {
        save("tap.npy", npyFile("<f8", {1}, bytesOf<double>({tap})));
        checkResult(convolve("photo.tif tap.npy"), {1, 2}, {200 * tap, 150 * tap}, tap * 1e-12);
    }
}

} // namespace gpuconv::cli::test
