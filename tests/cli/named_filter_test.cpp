#include "cli/checks.hpp"

#include <cmath>

namespace gpuconv::cli::test {

TEST_CASE_METHOD(Scratch, "a named filter keeps the size, and reflects at the edges", "[command]") {
    saveFloats("x.npy", {4}, {3, 30, 300, 3000});
    checkResult(convolve("x.npy box:3"), {4}, {12, 111, 1110, 2100});
    checkResult(convolve("x.npy box:3 --boundary zero"), {4}, {11, 111, 1110, 1100});
    checkResult(convolve("x.npy box:3 --mode full"), {6}, {1, 11, 111, 1110, 1100, 1000});

    saveFloats("peak.npy", {7}, {0, 0, 0, 1000, 0, 0, 0});
    const double near = std::exp(-2.0);
    const double far = std::exp(-8.0);
    const double peak = 1000 / (1 + 2 * near + 2 * far);
    checkResult(convolve("peak.npy gaussian:0.5"), {7},
                {0, far * peak, near * peak, peak, near * peak, far * peak, 0});
}

TEST_CASE_METHOD(Scratch, "a named filter lies along the axes of time or space", "[command]") {
    saveFloats("x.npy", {2, 3}, {9, 0, 0, 0, 0, 90});
    checkResult(convolve("x.npy box:3"), {2, 3}, {4, 12, 20, 2, 21, 40});
    checkResult(convolve("x.npy box:1,3"), {2, 3}, {6, 3, 0, 0, 30, 60});
    checkResult(convolve("x.npy box:3 --axes 0"), {2, 3}, {6, 0, 30, 3, 0, 60});
    checkResult(convolve("x.npy box:3 --block 4"), {2, 3}, {4, 12, 20, 2, 21, 40});
    checkResult(convolve("x.npy gaussian:0"), {2, 3}, {9, 0, 0, 0, 0, 90});

    save("colour.png", pngFile({1, 2, 2}, {3, 30, 0, 0, 90, 9}));
    checkResult(convolve("colour.png box:3", "y.png"), {1, 2, 3}, {2, 50, 3, 1, 70, 6});
    save("alpha.png", pngFile({1, 3, 4}, {200, 255, 9, 0, 9, 0}));
    checkResult(convolve("alpha.png box:3", "y.png"), {1, 3, 2}, {200, 170, 200, 85, 0, 0});
    saveSound("stereo.wav", 2, {0.3, 0, 0, 0.6});
    checkResult(convolve("stereo.wav box:3"), {2, 2}, {0.2, 0.2, 0.1, 0.4});
    save("column.txt", "3\n30\n300\n");
    checkResult(convolve("column.txt box:3 --boundary zero"), {3}, {11, 111, 110});
}

TEST_CASE_METHOD(Scratch, "a named filter that makes no sense is refused", "[command]") {
    saveFloats("x.npy", {2, 3}, {1, 2, 3, 4, 5, 6});
    for (const std::string size : {"", "x", "-1", "nan", "2,", "1.5px"}) {
        checkRefused("x.npy gaussian:" + size + " -o y.npy", "write gaussian:SIGMA");
    }
    checkRefused("x.npy box:2.5 -o y.npy", "write box:N");
    checkRefused("x.npy box:0 -o y.npy", "write box:N");
    checkRefused("x.npy box:1,2,3 -o y.npy", "3 sizes, but 2 axes");
    checkRefused("x.npy gaussian:1e8 -o y.npy", "the limit is");
    checkRefused("x.npy box:3 --axes 2 -o y.npy", "only 2 axes");
    checkRefused("x.npy box:3 --matrix full -o y.npy", "--matrix needs a kernel from a file");
}

} // namespace gpuconv::cli::test
