#include "cli/checks.hpp"

#include <fmt/format.h>

#include <cmath>

namespace gpuconv::cli::test {

TEST_CASE_METHOD(Scratch, "convolve: the five modes", "[command]") {
    saveFloats("x.npy", {5}, {1, 2, 3, 4, 5});
    saveFloats("h.npy", {4}, {1, 10, 100, 1000});
    checkResult(convolve("x.npy h.npy"), {8}, {1, 12, 123, 1234, 2345, 3450, 4500, 5000});
    checkResult(convolve("x.npy h.npy --mode same"), {5}, {12, 123, 1234, 2345, 3450});
    checkResult(convolve("x.npy h.npy --mode valid"), {2}, {1234, 2345});
    checkResult(convolve("x.npy h.npy --mode causal"), {5}, {1, 12, 123, 1234, 2345});
    checkResult(convolve("--mode=circular x.npy h.npy"), {5}, {3451, 4512, 5123, 1234, 2345});

    // The input is read whole before the output replaces it.
    checkResult(convolve("x.npy h.npy --mode valid", "x.npy"), {2}, {1234, 2345});
}

TEST_CASE_METHOD(Scratch, "convolve: --correlate reverses and conjugates the kernel", "[command]") {
    saveFloats("x.npy", {5}, {1, 2, 3, 4, 5});
    saveFloats("h.npy", {4}, {1, 10, 100, 1000});
    checkResult(convolve("x.npy h.npy --correlate"), {8}, {1000, 2100, 3210, 4321, 5432, 543, 54, 5});
    checkResult(convolve("--correlate x.npy h.npy --mode same"), {5}, {2100, 3210, 4321, 5432, 543});
    checkResult(convolve("x.npy h.npy --correlate --mode circular"), {5}, {4321, 5432, 1543, 2154, 3215});

    save("i.npy", npyFile("<c8", {1}, bytesOf<float>({0, 1})));
    save("2i.npy", npyFile("<c8", {1}, bytesOf<float>({0, 2})));
    checkResult(convolve("i.npy 2i.npy --correlate"), {1}, {2, 0});
}

TEST_CASE_METHOD(Scratch, "convolve: each boundary by each method", "[command]") {
    // The digits of an output are the samples under the kernel.
    saveFloats("x.npy", {4}, {1, 2, 3, 4});
    saveFloats("h.npy", {3}, {1, 10, 100});
    for (const std::string method : {"fft", "overlap-save", "direct"}) {
        const std::string arguments = "x.npy h.npy --method " + method + " --boundary ";
        checkResult(convolve(arguments + "zero"), {6}, {1, 12, 123, 234, 340, 400});
        checkResult(convolve(arguments + "wrap"), {6}, {341, 412, 123, 234, 341, 412});
        checkResult(convolve(arguments + "nearest"), {6}, {111, 112, 123, 234, 344, 444});
        checkResult(convolve(arguments + "reflect"), {6}, {211, 112, 123, 234, 344, 443});
        checkResult(convolve(arguments + "mirror"), {6}, {321, 212, 123, 234, 343, 432});
    }

    save("colour.png", pngFile({1, 2, 2}, {1, 2, 3, 4, 5, 6}));
    checkResult(convolve("colour.png h.npy --mode same --boundary nearest --correlate"), {1, 2, 3},
                {411, 522, 633, 441, 552, 663});

    checkRefused("x.npy h.npy -o y.npy --mode valid --boundary wrap", "boundary");
    checkRefused("x.npy h.npy -o y.npy --boundary edge", "zero, wrap, nearest, reflect, mirror");
    checkRefused("x.npy h.npy -o y.npy --method fast", "fft, overlap-save, direct");
}

TEST_CASE_METHOD(Scratch, "convolve: a matrix mixes the first axis of a plain array", "[command]") {
    saveFloats("x.npy", {2, 2}, {1, 2, 3, 4});
    saveFloats("batch.npy", {2, 2, 1}, {1, 2, 3, 4});
    saveFloats("full.npy", {3, 2, 2}, {1, 0, 10, 0, 0, 1, 100, 0, 0, 0, 1, 10});
    saveFloats("triangle.npy", {3, 2}, {1, 0, 10, 0, 0, 100});

    checkResult(convolve("x.npy full.npy --matrix full"), {3, 3}, {31, 42, 0, 300, 401, 2, 3, 34, 40});
    checkResult(convolve("x.npy full.npy --matrix full --correlate"), {3, 3},
                {0, 31, 42, 1, 302, 400, 30, 43, 4});
    checkResult(convolve("x.npy triangle.npy --matrix symmetric"), {2, 3}, {31, 42, 0, 10, 320, 400});
    checkResult(convolve("batch.npy triangle.npy --matrix symmetric"), {2, 2, 2},
                {21, 0, 10, 200, 43, 0, 30, 400});

    saveFloats("rows.npy", {1, 2, 1, 2}, {1, 0, 0, 10});
    checkResult(convolve("batch.npy rows.npy --matrix full --axes 2"), {1, 2, 2}, {1, 30, 2, 40});

    checkRefused("x.npy x.npy -o y.npy --matrix symmetric", "expected shape is [3, 2]");
    checkRefused("triangle.npy full.npy -o y.npy --matrix full", "expected shape is [3, 3, 2]");
    checkRefused("x.npy full.npy -o y.npy --matrix dense", "full, symmetric");
}

TEST_CASE_METHOD(Scratch, "convolve: a matrix mixes the channels of a sound", "[command]") {
    saveSound("stereo.wav", 2, {1, 3, 2, 4});
    saveFloats("stereo.npy", {2, 2}, {1, 3, 2, 4});
    saveSound("mono.wav", 1, {1, 2});

    // Left is left + 10 right. Right is 100 right + the left of a frame ago.
    saveFloats("hall.npy", {2, 2, 2}, {1, 0, 10, 0, 0, 1, 100, 0});
    saveSound("hall.wav", 4, {1, 0, 10, 100, 0, 1, 0, 0});
    for (const std::string operands : {"stereo.wav hall.npy", "stereo.wav hall.wav", "stereo.npy hall.wav",
                                       "stereo.wav hall.wav --axes 0"}) {
        checkResult(convolve(operands + " --matrix full", "out.wav"), {3, 2}, {31, 300, 42, 401, 0, 2});
    }

    saveSound("three.wav", 3, {1, 10, 0, 0, 0, 100});
    checkResult(convolve("stereo.wav three.wav --matrix symmetric"), {3, 2}, {31, 10, 42, 320, 0, 400});
    checkResult(convolve("mono.wav three.wav --matrix full"), {3, 3}, {1, 10, 0, 2, 20, 100, 0, 0, 200});

    saveFloats("down.npy", {1, 2}, {1, 10});
    checkResult(convolve("stereo.wav down.npy --matrix full"), {2}, {31, 42});

    checkRefused("mono.wav hall.npy -o y.wav --matrix full",
                 "(2) has 1 channel, so a full matrix of O x 1 x K is expected");
    checkRefused("stereo.wav three.wav -o y.wav --matrix full", "2 channels for each output");
    checkRefused("stereo.wav hall.wav -o y.wav --matrix symmetric", "symmetric matrix of 3 channels");
    checkRefused("stereo.wav hall.npy -o y.wav --matrix full --axes 1", "--axes must name 1 of");
}

TEST_CASE_METHOD(Scratch, "convolve: a matrix mixes the colours of an image", "[command]") {
    save("colour.png", pngFile({1, 2, 2}, {1, 2, 3, 4, 5, 6}));
    saveFloats("turn.npy", {3, 3}, {0, 1, 0, 0, 0, 1, 1, 0, 0});
    saveFloats("six.npy", {6}, {1, 10, 100, 0, 1, 10});
    checkResult(convolve("colour.png turn.npy --matrix full", "out.png"), {1, 2, 3}, {2, 3, 1, 5, 6, 4});
    checkResult(convolve("colour.png six.npy --matrix symmetric"), {1, 2, 3}, {321, 13, 132, 654, 46, 465});

    // Red, 10 times the green to the left and 100 times the blue above make one grey.
    saveFloats("grey.npy", {1, 3, 2, 2}, {1, 0, 0, 0, 0, 10, 0, 0, 0, 0, 100, 0});
    checkResult(convolve("colour.png grey.npy --matrix full"), {2, 3}, {1, 24, 50, 300, 600, 0});

    saveFloats("line.npy", {1, 3, 2}, {1, 0, 0, 10, 0, 0});
    checkResult(convolve("colour.png line.npy --matrix full", "out.png"), {1, 3}, {1, 24, 50});
    checkResult(convolve("colour.png line.npy --matrix full --axes 0", "out.tif"), {2, 2}, {1, 4, 20, 50});

    saveSound("mono.wav", 1, {1, 2});
    checkRefused("colour.png six.npy -o y.png --matrix full", "O x 3 x h x w is expected; the kernel is 6");
    checkRefused("colour.png turn.npy -o y.png --matrix symmetric", "6 x h x w is expected");
    checkRefused("colour.png grey.npy -o y.png --matrix full --axes 0", "--axes must name 2 of");
    checkRefused("mono.wav colour.png -o y.wav --matrix full", "2 axes of time or space");
}

TEST_CASE_METHOD(Scratch, "convolve: double in gives double, and complex in gives complex", "[command]") {
    save("int.npy", npyFile("<i8", {2}, bytesOf<std::int64_t>({16777217, 1})));
    save("double.npy", npyFile("<f8", {1}, bytesOf<double>({1})));
    save("complex.npy", npyFile("<c8", {2}, bytesOf<float>({0, 1, 2, 0})));
    saveFloats("float.npy", {2}, {1, 10});

    CHECK(convolve("int.npy float.npy").info.encoding.bits == 64);
    CHECK(convolve("float.npy float.npy").info.encoding.bits == 32);
    checkResult(convolve("int.npy double.npy"), {2}, {16777217, 1}, 1e-7);
    checkResult(convolve("double.npy int.npy"), {2}, {16777217, 1}, 1e-7);
    checkResult(convolve("float.npy complex.npy"), {3}, {0, 1, 2, 10, 20, 0});
    checkResult(convolve("complex.npy complex.npy"), {3}, {-1, 0, 0, 4, 4, 0});
    CHECK(convolve("complex.npy double.npy").info.encoding.bits == 32);
}

TEST_CASE_METHOD(Scratch, "convolve: plain arrays align from the right", "[command]") {
    saveFloats("x.npy", {2, 2}, {1, 2, 3, 4});
    saveFloats("row.npy", {2}, {1, 10});
    saveFloats("each.npy", {2, 2}, {1, 10, 100, 0});
    checkResult(convolve("x.npy row.npy"), {2, 3}, {1, 12, 20, 3, 34, 40});
    checkResult(convolve("--axes -1 x.npy each.npy"), {2, 3}, {1, 12, 20, 300, 400, 0});
    checkResult(convolve("row.npy each.npy --axes 1"), {2, 3}, {1, 20, 100, 100, 1000, 0});
    checkResult(convolve("x.npy each.npy --axes 0"), {3, 2}, {1, 20, 103, 40, 300, 0});
    checkResult(convolve("x.npy each.npy --axes -2,-1 --mode valid"), {1, 1}, {234});
    checkResult(convolve("x.npy row.npy --axes 0", "out.npy", "single tap along axis 0"), {2, 2},
                {1, 20, 3, 40});
}

TEST_CASE_METHOD(Scratch, "convolve: sound runs along time, in each channel", "[command]") {
    saveSound("mono.wav", 1, {1, 2});
    saveSound("stereo.wav", 2, {1, 3, 2, 4});
    saveSound("room.wav", 2, {1, 0, 10, 100});
    saveFloats("taps.npy", {2}, {1, 10});
    saveFloats("room.npy", {2, 2}, {1, 0, 10, 100});
    saveFloats("stereo.npy", {2, 2}, {1, 3, 2, 4});

    checkResult(convolve("stereo.wav taps.npy"), {3, 2}, {1, 3, 12, 34, 20, 40});
    checkResult(convolve("stereo.wav taps.npy --axes 0"), {3, 2}, {1, 3, 12, 34, 20, 40});
    checkResult(convolve("stereo.wav mono.wav"), {3, 2}, {1, 3, 4, 10, 4, 8});
    checkResult(convolve("taps.npy mono.wav"), {3}, {1, 12, 20});
    checkResult(convolve("taps.npy room.wav"), {3, 2}, {1, 0, 20, 100, 100, 1000});
    for (const std::string operands :
         {"mono.wav room.wav", "mono.wav room.npy", "mono.wav room.wav --axes 0"}) {
        checkResult(convolve(operands, "out.wav"), {3, 2}, {1, 0, 12, 100, 20, 200});
    }
    for (const std::string operands : {"stereo.wav room.wav", "stereo.wav room.npy", "stereo.npy room.wav",
                                       "stereo.wav room.npy --axes 0", "stereo.npy room.wav --axes 0"}) {
        const Array result = convolve(operands, "out.wav");
        checkResult(result, {3, 2}, {1, 0, 12, 300, 20, 400});
        CHECK(result.info.sampleRate == 8000);
    }
    checkResult(convolve("stereo.npy mono.wav --axes 0"), {3, 2}, {1, 3, 4, 10, 4, 8});
}

TEST_CASE_METHOD(Scratch, "convolve: an image runs over rows and columns, in each colour", "[command]") {
    save("colour.png", pngFile({1, 2, 2}, {1, 2, 3, 4, 5, 6}));
    save("grey.png", pngFile({1, 2}, {1, 2}));
    save("column.png", pngFile({2, 1}, {1, 10}));
    saveFloats("taps.npy", {2}, {1, 10});
    saveFloats("column.npy", {2, 1}, {1, 10});
    saveFloats("gains.npy", {1, 1, 3}, {1, 10, 20});

    const Numbers down{1, 2, 3, 4, 5, 6, 10, 20, 30, 40, 50, 60};
    checkResult(convolve("colour.png column.npy", "OUT.PNG"), {2, 2, 3}, down);
    checkResult(convolve("colour.png column.png", "out.tif"), {2, 2, 3}, down);
    checkResult(convolve("colour.png column.npy --axes 1,0"), {2, 2, 3}, down);
    checkResult(convolve("colour.png taps.npy --axes 0"), {2, 2, 3}, down);
    checkResult(convolve("colour.png taps.npy"), {1, 3, 3}, {1, 2, 3, 14, 25, 36, 40, 50, 60});
    checkResult(convolve("colour.png taps.npy --axes -1 --mode causal"), {1, 2, 3}, {1, 12, 23, 4, 45, 56});
    checkResult(convolve("colour.png gains.npy"), {1, 2, 3}, {1, 20, 60, 4, 50, 120});
    checkResult(convolve("grey.png gains.npy", "out.png"), {1, 2, 3}, {1, 10, 20, 2, 20, 40});
    checkResult(convolve("grey.png colour.png"), {1, 3, 3}, {1, 2, 3, 6, 9, 12, 8, 10, 12});
}

TEST_CASE_METHOD(Scratch, "convolve: a stack takes a kernel for each page, or one for the volume",
                 "[command]") {
    saveTiff("stack.tif", {.pages = 2, .columns = 2, .bits = 16}, {1, 2, 3, 4});
    saveTiff("colour.tif", {.pages = 2, .colours = 3, .photometric = PHOTOMETRIC_RGB}, {1, 2, 3, 4, 5, 6});
    save("grey.png", pngFile({1, 2}, {1, 2}));
    saveFloats("flat.npy", {1, 2}, {1, 100});
    saveFloats("deep.npy", {2, 1, 1}, {1, 100});

    const Array pages = convolve("stack.tif flat.npy", "out.tif");
    checkResult(pages, {2, 1, 3}, {1, 102, 200, 3, 304, 400});
    CHECK(pages.info.encoding.bits == 16);
    CHECK(!pages.info.hasChannels);

    checkResult(convolve("stack.tif deep.npy"), {3, 1, 2}, {1, 2, 103, 204, 300, 400});
    checkResult(convolve("stack.tif stack.tif --mode valid"), {1, 1, 1}, {20});
    checkResult(convolve("colour.tif deep.npy --mode valid"), {1, 1, 1, 3}, {104, 205, 306});
    checkResult(convolve("stack.tif deep.npy --axes 1,2"), {2, 1, 2}, {1, 2, 300, 400});
    checkResult(convolve("grey.png deep.npy --axes 1,2", "out.tif"), {2, 1, 2}, {1, 2, 100, 200});
}

TEST_CASE_METHOD(Scratch, "convolve: a unit kernel returns every integer sample", "[command]") {
    saveFloats("one.npy", {1}, {1});
    Numbers samples = scrambled(300, 65536);
    samples.insert(samples.end(), {0, 65535, 65535});

    save("x.png", pngFile({3, 101, 0, 16}, samples));
    CHECK(numbersOf(convolve("x.png one.npy", "out.png")) == samples);

    std::ranges::for_each(samples, [](double& sample) { sample -= 32768; });
    save("x.wav", wavFile({}, bytesOf<std::int16_t>(samples)));
    convolve("x.wav one.npy", "out.wav");
    CHECK(load("out.wav").ends_with(bytesOf<std::int16_t>(samples)));
}

TEST_CASE_METHOD(Scratch, "convolve: warnings", "[command]") {
    save("x.png", pngFile({1, 3}, {10, 100, 200}));
    saveFloats("two.npy", {1}, {2});
    saveFloats("nan.npy", {2}, {1, std::nan("")});

    checkResult(convolve("x.png two.npy", "out.png", "clipped 1 of 3 samples"), {1, 3}, {20, 200, 255});
    CHECK(convolve("two.npy two.npy", "out.wav", "gets 48000 Hz").info.sampleRate == 48000);
    CHECK(std::isnan(numbersOf(convolve("nan.npy two.npy", "out.npy", "nan.npy has NaN"))[1]));
}

TEST_CASE_METHOD(Scratch, "convolve: --describe, and two long kernels in little shared memory", "[command]") {
    constexpr int length = 16384;
    Numbers kernels(2 * length);
    kernels[0] = 1;
    kernels[length] = 2;
    saveFloats("x.npy", {length}, Numbers(length, 1));
    saveFloats("h.npy", {2, length}, kernels);

    const Outcome outcome = run("convolve x.npy h.npy -o y.npy --mode circular --axes -1 --describe",
                                "GPUCONV_LIMITS=shared=32768");
    CAPTURE(outcome.out, outcome.err);
    REQUIRE(outcome.succeeded);
    CHECK(contains(outcome.out, "passes: 2\n"));

    Numbers expected(length, 1);
    expected.resize(2 * length, 2);
    checkResult(readArray("y.npy"), {2, length}, expected, 1e-5);
}

TEST_CASE_METHOD(Scratch, "convolve: a refusal is one line, and leaves the output alone", "[command]") {
    for (const std::string name : {"out.npy", "out.wav", "out.flac", "out.png", "out.tif"}) {
        save(name, "precious");
    }
    saveFloats("x.npy", {2, 3}, {1, 2, 3, 4, 5, 6});
    saveFloats("tall.npy", {3, 2}, {1, 2, 3, 4, 5, 6});
    saveFloats("cube.npy", {1, 1, 1}, {1});
    saveFloats("empty.npy", {0}, {});
    save("complex.npy", npyFile("<c8", {1}, bytesOf<float>({0, 1})));
    saveSound("stereo.wav", 2, {1, 2});

    checkRefused("absent.npy x.npy -o out.npy", "absent.npy: No such file");
    checkRefused("x.npy empty.npy -o out.npy", "empty.npy: the array is empty");
    checkRefused("x.npy tall.npy -o out.npy --axes 1", "broadcast");
    checkRefused("x.npy tall.npy -o out.npy --mode valid", "larger");
    checkRefused("x.npy x.npy -o out.npy --axes 2", "axis 2");
    checkRefused("stereo.wav x.npy -o out.wav", "has 2 channels and the kernel (2 x 3) has 3");
    checkRefused("stereo.wav cube.npy -o out.wav", "too many axes");
    checkRefused("x.npy complex.npy -o out.png --device nowhere", "complex");
    checkRefused("x.npy x.npy -o out.npy --device nowhere", "nowhere");
    checkRefused("x.npy x.npy -o out.jpg", "unknown format");
    checkRefused("x.npy x.npy -o absent/out.npy", "no folder absent");
    checkRefused("x.npy x.npy -o out.npy --mode wrap", "full, same, valid, causal, circular");
    checkRefused("x.npy x.npy -o out.npy --axes 1,", "--axes");
    checkRefused("x.npy x.npy", "--output");

    // Neither libpng nor libtiff nor libsndfile adds a line of its own.
    for (const std::string name : {"out.wav", "out.flac", "out.png", "out.tif"}) {
        checkRefused(name + " x.npy -o out.npy", "cannot read " + name);
    }

    // A limit on the size of files stands in for a full disk. Short sound reaches the disk only as it is
    // closed.
    Numbers noise = scrambled(3000, 65536);
    save("noise.png", pngFile({3000, 1, 0, 16}, noise));
    std::ranges::for_each(noise, [](double& sample) { sample /= 65536; });
    saveSound("noise.wav", 1, noise);
    saveFloats("one.npy", {1}, {1});
    for (const std::string name : {"out.npy", "out.wav", "out.flac", "out.png", "out.tif"}) {
        const char* const input = name == "out.png" ? "noise.png" : "noise.wav";
        checkRefused(fmt::format("{} one.npy -o {} --device reference", input, name), "cannot write " + name,
                     "trap '' XFSZ; ulimit -f 2;");
    }
}

} // namespace gpuconv::cli::test
