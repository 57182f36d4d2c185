#include "backend/cuda/borrow.hpp"
#include "backend/cuda/compiler.hpp"
#include "backend/cuda/context.hpp"
#include "reverse_kernel.hpp"
#include "support/fixtures.hpp"

#include <array>

namespace gpuconv::test {

namespace cuda = backend::cuda;

namespace {

cuda::ContextHandle currentContext() {
    cuda::ContextHandle context = nullptr;
    cuda::check(cuda::driver().ctxGetCurrent(&context), "read the current context");
    return context;
}

} // namespace

TEST_CASE("NVRTC compiles without a GPU", "[nvrtc]") {
    if (!isPresent(cuda::compilerVersion)) {
        return;
    }
    const std::string source = reverseKernel(Dialect::Cuda, 100, 1).text;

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
    }
}

TEST_CASE("The caller's CUDA context and memory are left as found", "[cuda]") {
    if (!isPresent([] { backend::cudaBackend().open(0); })) {
        return;
    }
    cuda::DeviceHandle handle = 0;
    cuda::check(cuda::driver().deviceGet(&handle, 0), "find the device");
    const cuda::Context primary(handle);

    std::optional<cuda::ContextScope> callersScope;
    if (GENERATE(false, true)) {
        callersScope.emplace(primary);
    }
    const cuda::ContextHandle before = currentContext();

    {
        const auto device = backend::cudaBackend().open(0);
        const backend::KernelSource source = reverseKernel(Dialect::Cuda, 2, 10);
        const auto kernel = device->load(source, device->compile(source));
        const auto owned = device->allocate(16);
        std::array<float, 2> values{1, 2};
        device->queue().upload(std::as_bytes(std::span(values)), {owned.get()});

        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        auto borrowed = backend::borrowCudaMemory(reinterpret_cast<const void*>(owned->address()));
        const std::array<backend::Binding, 2> bindings{{{borrowed.get(), 0}, {borrowed.get(), 8}}};
        device->queue().enqueue(std::array{backend::Launch{kernel.get(), 1, bindings}});
        borrowed.reset();

        device->queue().download({owned.get(), 8}, std::as_writable_bytes(std::span(values)));
        CHECK(values == std::array<float, 2>{12, 11});
        CHECK(currentContext() == before);
    }
    CHECK(currentContext() == before);
}

} // namespace gpuconv::test
