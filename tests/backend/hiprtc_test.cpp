// AMD's compiler, with no GPU. Each tag needs a process of its own.

#include "backend/hip/compiler.hpp"
#include "reverse_kernel.hpp"
#include "support/fixtures.hpp"
#include "support/system.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {

namespace hip = backend::hip;

namespace {

backend::Binary compileSmallKernel() {
    return hip::compile(reverseKernel(Dialect::Hip, 100).text, "gfx90a:sramecc+:xnack-");
}

/// A plan, and words in its source that show it to be the case intended.
struct Case {
    ConvolutionSpec spec;
    std::string words;
};

std::vector<Case> cases() {
    return {
        // All 64 KB of shared memory, for one part at a time.
        {ConvolutionSpec(Type::ComplexFloat32, {4096, 16384}, {16384}).mode(Mode::Circular),
         "__shared__ float parts"},
        {ConvolutionSpec(Type::Float64, {7, 300}, {31}).mode(Mode::Same).method(Method::OverlapSave),
         "double2"},
        {ConvolutionSpec(Type::Float32, {3, 64}, {6, 64}).mode(Mode::Circular).matrix(Matrix::Symmetric),
         "bins"},
        {ConvolutionSpec(Type::BFloat16, {3, 64})
             .axes({1})
             .mode(Mode::Circular)
             .outputType(Type::Int8)
             .onSpectrum([](const Bin& b) {
                 return b.value() *
                        cast(polar(1, sqrt(b.parameter("z", Type::Float64)) * b.frequency(1, Type::Float64)),
                             Type::Float32);
             }),
         "__hiloint2double"},

        // Several uploads, with rows so far apart that indices need 64 bits.
        {ConvolutionSpec(Type::Float32, {2, 1 << 16}, {1 << 16})
             .mode(Mode::Causal)
             .inputStrides({std::int64_t{1} << 31, 1}),
         "2147483648LL"},
    };
}

/// Whichever of the two comes second may be refused, but the process must live, and the first go on working.
void checkWorksOrIsRefused(const std::function<void()>& second) {
    if (const std::optional<Error> error = errorOf(second)) {
        INFO(error->what());
        CHECK(error->code() == ErrorCode::DeviceUnavailable);
    }
}

} // namespace

TEST_CASE("Plans compile for AMD's wavefronts of 64 and of 32", "[hiprtc]") {
    if (!isPresent([] { hip::compilerIdentity("gfx90a"); })) {
        return;
    }
    const std::string target = GENERATE("gfx90a", "gfx1030");
    INFO(target);

    std::vector<std::string> sources;
    for (const auto& [spec, words] : cases()) {
        sources.push_back(planFor(target, spec).source());
        CHECK(sources.back().find(words) != std::string::npos);
    }
    CHECK(planFor(target, cases().front().spec).launches() == 1);
    CHECK(planFor(target, cases().back().spec).launches() > 1);

    // At once, as a plan's kernels are. The metadata is MessagePack, where a small number is one byte.
    const std::string wavefront = std::string(".wavefront_size") + (target == "gfx90a" ? char{64} : char{32});
    const auto compile = [&](int i) { return hip::compile(sources[i], target); };
    for (const backend::Binary& binary : onThreads(static_cast<int>(sources.size()), compile)) {
        CHECK(binary.starts_with("\177ELF"));
        CHECK(binary.find("amdgcn-amd-amdhsa--" + target) != std::string::npos);
        CHECK(binary.find(wavefront) != std::string::npos);
    }
}

TEST_CASE("hiprtc says why it rejects a kernel", "[hiprtc]") {
    if (!isPresent([] { hip::compilerIdentity("gfx90a"); })) {
        return;
    }
    checkFails([] { hip::compile("noSuchType x;", "gfx90a"); }, ErrorCode::CompileFailed, "noSuchType");
    CHECK(hip::compilerIdentity("gfx90a") != hip::compilerIdentity("gfx1030"));
}

TEST_CASE("Listing devices loads no compiler", "[.listing]") {
    bool hasAmdGpu = false;
    for (const BackendInfo& backend : listBackends()) {
        hasAmdGpu |= backend.name == "hip" && !backend.devices.empty();
    }
    for (const char* file : {"libnvrtc.so.13", "libnvrtc.so.12", "libhiprtc.so.6", "libhiprtc.so.5"}) {
        CHECK_FALSE(SharedLibrary::ifLoaded(file));
    }

    // AMD's runtime loads LLVM for its own kernels: ROCm 5 once it finds a GPU, and later releases always.
    if (!hasAmdGpu && SharedLibrary::ifLoaded("libamdhip64.so.5")) {
        CHECK_FALSE(SharedLibrary::ifLoaded("libamd_comgr.so.2"));
    }
}

TEST_CASE("OpenCL after hiprtc does not end the process", "[.hiprtc-first]") {
    if (isPresent(compileSmallKernel)) {
        checkWorksOrIsRefused([] { Device::open("opencl"); });
        CHECK(compileSmallKernel().starts_with("\177ELF"));
    }
}

TEST_CASE("hiprtc after OpenCL does not end the process", "[.opencl-first]") {
    if (isPresent([] { Device::open("opencl"); })) {
        checkWorksOrIsRefused(compileSmallKernel);
        const std::vector<float> values{1, 2, 3};
        CHECK(Buffer(Device::open("opencl"), values).read<float>() == values);
    }
}

} // namespace gpuconv::test
