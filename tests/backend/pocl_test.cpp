// Processes that build one program at once can take each other's files out of PoCL's cache. That is too rare
// to wait for, so this program's own `rename` loses them.

#include "reverse_kernel.hpp"
#include "runtime/handles.hpp"
#include "support/fixtures.hpp"
#include "support/test_device.hpp"

#include <fcntl.h>

#include <atomic>
#include <cstdio>

namespace {

std::atomic<int> programsToLose = 0;

} // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" int rename(const char* from, const char* to) noexcept {
    if (programsToLose > 0 && std::string_view(to).ends_with("/program.bc")) {
        --programsToLose;
        std::remove(from);
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

namespace gpuconv::test {

TEST_CASE("A build outlasts a clash in PoCL's cache, but not a cache that always fails", "[.][pocl]") {
    backend::Device& device = backendOf(testDevice());
    if (!device.compilerIdentity().empty()) {
        skipEverything("the first OpenCL device is not PoCL's");
    }
    const backend::KernelSource source = reverseKernel(Dialect::OpenCl, 100);
    programsToLose = 2;
    const backend::Binary binary = device.compile(source);
    CHECK(programsToLose == 0);

    programsToLose = 2;
    CHECK(device.load(source, binary) != nullptr);
    CHECK(programsToLose == 0);

    programsToLose = 1000;
    checkFails([&] { device.compile(source); }, ErrorCode::CompileFailed, "OpenCL compiler");
}

} // namespace gpuconv::test
