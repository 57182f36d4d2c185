#include "backend/cuda/compiler.hpp"
#include "reverse_kernel.hpp"
#include "support/fixtures.hpp"

namespace gpuconv::test {

namespace cuda = backend::cuda;

TEST_CASE("NVRTC compiles without a GPU", "[nvrtc]") {
    if (!isPresent([] { cuda::compilerName({.architecture = 80}); })) {
        return;
    }
    const std::string source = reverseKernel(Dialect::Cuda, 100).text;

    SECTION("to a cubin, with its resources in the log on request") {
        const cuda::Compiled compiled = cuda::compile(source, {.architecture = 80, .reportResources = true});
        CHECK(compiled.binary.starts_with("\177ELF"));
        CHECK(compiled.log.find("0 bytes spill stores") != std::string::npos);
        CHECK(cuda::compile(source, {.architecture = 80}).log.empty());
    }

    SECTION("to PTX for the nearest older architecture, if it does not know the card") {
        CHECK(cuda::compile(source, {.architecture = 79}).binary.find(".target sm_75") != std::string::npos);
    }

    SECTION("under an identity for each architecture") {
        CHECK(cuda::compilerIdentity({.architecture = 75}) != cuda::compilerIdentity({.architecture = 80}));
    }

    SECTION("or says why not") {
        checkFails([] { cuda::compile("noSuchType x;", {.architecture = 80}); }, ErrorCode::CompileFailed,
                   "noSuchType");
        checkFails([&] { cuda::compile(source, {.architecture = 20}); }, ErrorCode::DeviceUnavailable,
                   "sm_20");
        CHECK_THROWS_AS(cuda::compile("__global__ void f(int* i) { __shared__ int a[1 << 20]; a[i[0]] = 1; "
                                      "i[1] = a[i[2]]; }",
                                      {.architecture = 80}),
                        backend::KernelRejected);
    }
}

} // namespace gpuconv::test
