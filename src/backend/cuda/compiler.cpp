#include "backend/cuda/compiler.hpp"

#include "backend/resources.hpp"
#include "support/fail.hpp"
#include "support/system.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

namespace gpuconv::backend::cuda {

namespace fs = std::filesystem;

namespace {

using ProgramHandle = struct OpaqueProgram*;

/// `nvrtcResult`. Other values occur.
enum class Result : int { Success = 0 };

/// One of a program's outputs.
struct Output {
    Result (*getSize)(ProgramHandle program, std::size_t* bytes);
    Result (*get)(ProgramHandle program, char* data);
};

struct Nvrtc {
    const char* (*getErrorString)(Result result);
    Result (*getVersion)(int* major, int* minor);
    Result (*getNumSupportedArchs)(int* count);
    Result (*getSupportedArchs)(int* architectures);
    Result (*createProgram)(ProgramHandle* program, const char* source, const char* name, int headerCount,
                            const char* const* headers, const char* const* headerNames);
    Result (*destroyProgram)(ProgramHandle* program);
    Result (*compileProgram)(ProgramHandle program, int flagCount, const char* const* flags);
    Output log;
    Output cubin;
    Output ptx;
    int version;

    void check(Result result) const {
        if (result != Result::Success) {
            fail(ErrorCode::CompileFailed, "NVRTC failed: {}", getErrorString(result));
        }
    }
};

/// Newest first: on the system's search path, then in the toolkit's folders.
std::vector<fs::path> libraryCandidates() {
    const auto files =
        operatingSystem() == OperatingSystem::Windows
            ? std::vector<fs::path>{"nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"}
            : std::vector<fs::path>{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"};

    std::vector<fs::path> toolkits;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const auto folder = environmentVariable(variable)) {
            toolkits.emplace_back(*folder);
        }
    }
    toolkits.emplace_back("/usr/local/cuda");

    std::vector<fs::path> candidates = files;
    for (const fs::path& toolkit : toolkits) {
        for (const char* folder : {"lib64", "lib", "bin/x64", "bin"}) {
            for (const fs::path& file : files) {
                candidates.push_back(toolkit / folder / file);
            }
        }
    }
    return candidates;
}

Nvrtc loadNvrtc() {
    const SharedLibrary library("NVRTC 11.2 or later (install the CUDA toolkit, or set CUDA_HOME to it)",
                                libraryCandidates());
    Nvrtc api{};
    library.bind(api.getErrorString, "nvrtcGetErrorString");
    library.bind(api.getVersion, "nvrtcVersion");
    library.bind(api.getNumSupportedArchs, "nvrtcGetNumSupportedArchs");
    library.bind(api.getSupportedArchs, "nvrtcGetSupportedArchs");
    library.bind(api.createProgram, "nvrtcCreateProgram");
    library.bind(api.destroyProgram, "nvrtcDestroyProgram");
    library.bind(api.compileProgram, "nvrtcCompileProgram");
    library.bind(api.log.getSize, "nvrtcGetProgramLogSize");
    library.bind(api.log.get, "nvrtcGetProgramLog");
    library.bind(api.cubin.getSize, "nvrtcGetCUBINSize");
    library.bind(api.cubin.get, "nvrtcGetCUBIN");
    library.bind(api.ptx.getSize, "nvrtcGetPTXSize");
    library.bind(api.ptx.get, "nvrtcGetPTX");

    int major = 0;
    int minor = 0;
    api.check(api.getVersion(&major, &minor));
    api.version = 1000 * major + 10 * minor;

    // NVRTC asks for its builtins by their bare name, which fails unless they are on the search path or
    // already loaded.
    const std::string builtins = operatingSystem() == OperatingSystem::Windows
                                     ? fmt::format("nvrtc-builtins64_{}{}.dll", major, minor)
                                     : fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    SharedLibrary::preload(library.fileOf("nvrtcVersion").parent_path() / builtins);
    return api;
}

const Nvrtc& nvrtc() {
    static const Nvrtc api = loadNvrtc();
    return api;
}

class Program {
public:
    explicit Program(const std::string& source) {
        api_.check(api_.createProgram(&handle_, source.c_str(), "gpuconv.cu", 0, nullptr, nullptr));
    }

    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program() { api_.destroyProgram(&handle_); }

    Result compile(const std::vector<std::string>& flags) const {
        std::vector<const char*> pointers(flags.size());
        std::ranges::transform(flags, pointers.begin(), [](const std::string& flag) { return flag.c_str(); });
        return api_.compileProgram(handle_, static_cast<int>(pointers.size()), pointers.data());
    }

    std::string read(const Output& output) const {
        std::size_t bytes = 0;
        api_.check(output.getSize(handle_, &bytes));
        std::string data(bytes, '\0');
        api_.check(output.get(handle_, data.data()));
        return data;
    }

private:
    const Nvrtc& api_ = nvrtc();
    ProgramHandle handle_ = nullptr;
};

/// The newest architecture that NVRTC knows and that is no newer than the given one.
int nearestKnown(int architecture) {
    int count = 0;
    nvrtc().check(nvrtc().getNumSupportedArchs(&count));
    std::vector<int> known(count);
    nvrtc().check(nvrtc().getSupportedArchs(known.data()));

    std::erase_if(known, [&](int candidate) { return candidate > architecture; });
    if (known.empty()) {
        fail(ErrorCode::DeviceUnavailable,
             "NVRTC {} no longer compiles for sm_{}; an older toolkit is needed",
             versionText(compilerVersion()), architecture);
    }
    return std::ranges::max(known);
}

bool makesCubin(const CompileOptions& options) {
    return nearestKnown(options.architecture) == options.architecture;
}

std::vector<std::string> flagsFor(const CompileOptions& options) {
    std::vector<std::string> flags{fmt::format("--gpu-architecture={}_{}",
                                               makesCubin(options) ? "sm" : "compute",
                                               nearestKnown(options.architecture)),
                                   "--std=c++17"};

    // NVRTC's own cache would store each kernel a second time, out of the reach of GPUCONV_CACHE.
    constexpr int firstVersionWithCache = 12090;
    if (compilerVersion() >= firstVersionWithCache) {
        flags.emplace_back("--no-cache");
    }
    if (options.reportResources) {
        flags.emplace_back("--ptxas-options=-v");
    }
    return flags;
}

} // namespace

Compiled compile(const std::string& source, const CompileOptions& options) {
    const Program program(source);
    const Result result = program.compile(flagsFor(options));

    std::string log = program.read(nvrtc().log);
    std::erase(log, '\0');
    if (result != Result::Success) {
        failToCompile(
            fmt::format("NVRTC {} ({})", versionText(compilerVersion()), nvrtc().getErrorString(result)),
            log);
    }
    return {program.read(makesCubin(options) ? nvrtc().cubin : nvrtc().ptx), std::move(log)};
}

int compilerVersion() {
    return nvrtc().version;
}

std::string versionText(int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string compilerIdentity(const CompileOptions& options) {
    std::string identity = "nvrtc " + versionText(compilerVersion());
    for (const std::string& flag : flagsFor(options)) {
        identity += " " + flag;
    }
    return identity;
}

} // namespace gpuconv::backend::cuda
