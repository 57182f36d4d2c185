#include "cli/checks.hpp"

#ifdef __linux__
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gpuconv::cli::test {
namespace {

/// The most memory that the command holds at one time, in bytes.
std::int64_t peakMemoryOf(const std::string& arguments) {
    const pid_t child = fork();
    if (child == 0) {
        _exit(run(arguments).succeeded ? 0 : 1);
    }
    int status = 0;
    rusage usage{};
    CAPTURE(arguments);
    REQUIRE(wait4(child, &status, 0, &usage) == child);
    REQUIRE(status == 0);
    return usage.ru_maxrss * 1024;
}

/// The peak while a .npy file of bytes becomes a stack, and that stack a .npy file of floats.
std::int64_t peakMemoryFor(std::int64_t pages) {
    const std::string header = npyFile("|u1", {pages, 512, 512}, "");
    save("x.npy", header);
    std::filesystem::resize_file("x.npy", header.size() + pages * 512 * 512);

    const std::string options = "h.npy --mode same --method direct --block 262144";
    const std::int64_t toStack = peakMemoryOf(fmt::format("convolve x.npy {} -o y.tif", options));
    const std::int64_t toArray = peakMemoryOf(fmt::format("convolve y.tif {} -o z.npy", options));
    CHECK(openArray("z.npy")->info().shape == Shape{pages, 512, 512});
    return std::max(toStack, toArray);
}

} // namespace

TEST_CASE_METHOD(Scratch, "convolve: memory does not grow with an array or a stack", "[long]") {
    saveFloats("h.npy", {2, 1, 1}, {1, 2});

    // Both sizes have the same blocks. The first run compiles for them, which takes memory of its own.
    peakMemoryFor(8);
    const std::int64_t small = peakMemoryFor(8);

    // The files now hold 32 MiB of bytes, and 128 MiB of floats.
    CHECK(peakMemoryFor(128) - small < 16 << 20);
}

} // namespace gpuconv::cli::test
#endif
