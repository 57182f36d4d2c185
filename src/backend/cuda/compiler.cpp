#include "backend/cuda/compiler.hpp"

#include "backend/cuda/nvrtc.hpp"
#include "backend/resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace gpuconv::backend::cuda {

namespace {

/// Owns an `nvrtcProgram`.
class Program {
public:
    Program(const Nvrtc& api, const std::string& source) : api_(api) {
        api_.check(api_.createProgram(&handle_, source.c_str(), "gpuconv.cu", 0, nullptr, nullptr));
    }

    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program() { api_.destroyProgram(&handle_); }

    Nvrtc::Result compile(const std::vector<std::string>& flags) const {
        std::vector<const char*> pointers(flags.size());
        std::ranges::transform(flags, pointers.begin(), [](const std::string& flag) { return flag.c_str(); });
        return api_.compileProgram(handle_, static_cast<int>(pointers.size()), pointers.data());
    }

    std::string read(const Nvrtc::Output& output) const {
        std::size_t bytes = 0;
        api_.check(output.getSize(handle_, &bytes));
        std::string data(bytes, '\0');
        api_.check(output.get(handle_, data.data()));
        return data;
    }

private:
    const Nvrtc& api_;
    ProgramHandle handle_ = nullptr;
};

const Nvrtc& compilerFor(const CompileOptions& options) {
    return nvrtcFor(options.architecture, options.driverVersion);
}

std::vector<std::string> flagsFor(const Nvrtc& nvrtc, const CompileOptions& options) {
    const int known = nvrtc.nearestKnown(options.architecture);
    std::vector<std::string> flags{
        fmt::format("--gpu-architecture={}_{}", known == options.architecture ? "sm" : "compute", known),
        "--std=c++17"};

    // NVRTC's own cache would store each kernel a second time, out of the reach of GPUCONV_CACHE.
    constexpr int firstVersionWithCache = 12090;
    if (nvrtc.version >= firstVersionWithCache) {
        flags.emplace_back("--no-cache");
    }
    if (options.reportResources) {
        flags.emplace_back("--ptxas-options=-v");
    }
    return flags;
}

} // namespace

Compiled compile(const std::string& source, const CompileOptions& options) {
    const Nvrtc& nvrtc = compilerFor(options);
    const Program program(nvrtc, source);
    const Nvrtc::Result result = program.compile(flagsFor(nvrtc, options));

    std::string log = program.read(nvrtc.log);
    std::erase(log, '\0');
    if (result != Nvrtc::Result::Success) {
        failToCompile(fmt::format("NVRTC {} ({})", versionText(nvrtc.version), nvrtc.getErrorString(result)),
                      log);
    }
    const bool makesCubin = nvrtc.nearestKnown(options.architecture) == options.architecture;
    return {program.read(makesCubin ? nvrtc.cubin : nvrtc.ptx), std::move(log)};
}

std::string compilerName(const CompileOptions& options) {
    return compilerFor(options).name();
}

std::string compilerIdentity(const CompileOptions& options) {
    const Nvrtc& nvrtc = compilerFor(options);
    std::string identity = "nvrtc " + versionText(nvrtc.version);
    for (const std::string& flag : flagsFor(nvrtc, options)) {
        identity += " " + flag;
    }
    return identity;
}

} // namespace gpuconv::backend::cuda
