#include "backend/hip/platform.hpp"

#include "backend/hip/status.hpp"
#include "backend/llvm_clash.hpp"
#include "support/installs.hpp"
#include "support/system.hpp"

#include <array>
#include <cstddef>
#include <vector>

namespace gpuconv::backend::hip {

namespace fs = std::filesystem;

namespace {

bool isWindows() {
    return operatingSystem() == OperatingSystem::Windows;
}

/// The file names that the HIP runtime may have, newest first. PyTorch's wheels use the name without a
/// version.
std::vector<fs::path> runtimeNames() {
    if (isWindows()) {
        return {"amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"};
    }
    return {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"};
}

/// The HIP runtimes that exist under `roots`, which are install prefixes or folders of Python packages.
/// PyTorch's come first, then those of AMD's own wheel, and then those in `lib`, as conda installs them.
std::vector<fs::path> runtimesUnder(const std::vector<fs::path>& roots) {
    std::vector<fs::path> files;
    for (const char* folder : {"torch/lib", "_rocm_sdk_core/lib", "_rocm_sdk_core/bin", "lib"}) {
        for (const fs::path& root : roots) {
            for (const fs::path& name : runtimeNames()) {
                if (const fs::path file = root / folder / name; isFile(file)) {
                    files.push_back(file);
                }
            }
        }
    }
    return files;
}

SharedLibrary findRuntime() {
    // A runtime that is already loaded comes first, because the caller's streams and memory are valid only in
    // the runtime that made them.
    for (const fs::path& name : runtimeNames()) {
        if (const auto loaded = SharedLibrary::ifLoaded(name)) {
            return *loaded;
        }
    }

    // Next comes the runtime under `ROCM_PATH`. If it does not load, that is an error: falling back to
    // another one would hide the user's mistake.
    if (const auto chosen = environmentVariable("ROCM_PATH")) {
        if (const std::vector<fs::path> named = runtimesUnder({*chosen}); !named.empty()) {
            return {"the HIP runtime in ROCM_PATH", {named.data(), 1}};
        }
    }

    // The added search folders come before the system's, because a Python program may later import the
    // PyTorch in them, which brings its own runtime. Of the system's runtimes the newest comes first, since
    // the one that a distribution ships may be too old for the GPU.
    std::vector<fs::path> candidates = runtimesUnder(addedSearchFolders());
    for (const fs::path& name : runtimeNames()) {
        candidates.push_back(name);
        candidates.push_back("/opt/rocm/lib" / name);
    }
    const std::vector<fs::path> inEnvironment = runtimesUnder(environmentFolders());
    candidates.insert(candidates.end(), inEnvironment.begin(), inEnvironment.end());
    return {"the HIP runtime (install ROCm 5.2 or later, or set ROCM_PATH to it)", candidates};
}

const SharedLibrary& runtimeLibrary() {
    static const SharedLibrary library = findRuntime();
    return library;
}

fs::path runtimeFile() {
    return runtimeLibrary().fileOf("hipInit");
}

/// The runtime's entry points, with those that only AMD's platform needs.
struct AmdRuntime : Runtime {
    decltype(&hipGetDevice) getDevice;
    decltype(&hipSetDevice) setDevice;
};

AmdRuntime loadRuntime() {
    const SharedLibrary& library = runtimeLibrary();
    refuseHipBesideOpenCl(runtimeFile());

    AmdRuntime api{};
    library.bind(api.init, "hipInit");
    library.bind(api.getErrorName, "hipGetErrorName");
    library.bind(api.getLastError, "hipGetLastError");
    library.bind(api.runtimeGetVersion, "hipRuntimeGetVersion");
    library.bind(api.getDeviceCount, "hipGetDeviceCount");
    library.bind(api.deviceGetName, "hipDeviceGetName");
    library.bind(api.deviceGetAttribute, "hipDeviceGetAttribute");
    library.bind(api.deviceTotalMem, "hipDeviceTotalMem");
    library.bind(api.malloc, "hipMalloc");
    library.bind(api.free, "hipFree");
    library.bind(api.hostMalloc, "hipHostMalloc");
    library.bind(api.hostFree, "hipHostFree");
    library.bind(api.memGetInfo, "hipMemGetInfo");
    library.bind(api.memcpyAsync, "hipMemcpyAsync");
    library.bind(api.streamCreateWithFlags, "hipStreamCreateWithFlags");
    library.bind(api.streamDestroy, "hipStreamDestroy");
    library.bind(api.streamGetCaptureInfo, "hipStreamGetCaptureInfo");
    library.bind(api.streamSynchronize, "hipStreamSynchronize");
    library.bind(api.threadExchangeStreamCaptureMode, "hipThreadExchangeStreamCaptureMode");
    library.bind(api.eventCreateWithFlags, "hipEventCreateWithFlags");
    library.bind(api.eventDestroy, "hipEventDestroy");
    library.bind(api.eventRecord, "hipEventRecord");
    library.bind(api.eventSynchronize, "hipEventSynchronize");
    library.bind(api.streamWaitEvent, "hipStreamWaitEvent");
    library.bind(api.moduleLoadData, "hipModuleLoadData");
    library.bind(api.moduleUnload, "hipModuleUnload");
    library.bind(api.moduleGetFunction, "hipModuleGetFunction");
    library.bind(api.funcGetAttribute, "hipFuncGetAttribute");
    library.bind(api.moduleLaunchKernel, "hipModuleLaunchKernel");
    library.bind(api.getDevice, "hipGetDevice");
    library.bind(api.setDevice, "hipSetDevice");
    return api;
}

const AmdRuntime& amdRuntime() {
    static const AmdRuntime api = loadRuntime();
    return api;
}

/// The HIP runtime's version, such as 60342134 for 6.3.42134.
int runtimeVersion() {
    int version = 0;
    check(runtime().runtimeGetVersion(&version), "read its version");
    return version;
}

/// Loads the hiprtc that belongs to the runtime's release. Up to ROCm 5.2, hiprtc is part of the runtime's
/// library.
SharedLibrary findCompiler() {
    const int major = runtimeVersion() / 10'000'000;
    std::vector<fs::path> candidates;
    if (isWindows()) {
        const fs::path kit = fs::path(environmentVariable("HIP_PATH").value_or("")) / "bin";
        for (const fs::path& folder : {runtimeFile().parent_path(), kit}) {
            for (int minor = 9; minor >= 0; --minor) {
                candidates.push_back(folder / fmt::format("hiprtc{:02}{:02}.dll", major, minor));
            }
        }
    } else {
        candidates.push_back(runtimeFile().replace_filename(fmt::format("libhiprtc.so.{}", major)));

        // The name without a version is tried only if the runtime's has none either. Beside a runtime with a
        // version in its name, it may be a link to another release.
        if (runtimeFile().extension() == ".so") {
            candidates.push_back(runtimeFile().replace_filename("libhiprtc.so"));
        }
    }
    if (runtimeLibrary().has("hiprtcCompileProgram")) {
        candidates.push_back(runtimeFile());
    }
    return {"hiprtc", candidates};
}

const SharedLibrary& compilerLibrary() {
    static const SharedLibrary library = findCompiler();
    return library;
}

Hiprtc loadCompiler() {
    refuseHipBesideOpenCl(runtimeFile());
    const SharedLibrary& library = compilerLibrary();

    Hiprtc api{};
    library.bind(api.getErrorString, "hiprtcGetErrorString");
    library.bind(api.createProgram, "hiprtcCreateProgram");
    library.bind(api.destroyProgram, "hiprtcDestroyProgram");
    library.bind(api.compileProgram, "hiprtcCompileProgram");
    library.bind(api.getProgramLogSize, "hiprtcGetProgramLogSize");
    library.bind(api.getProgramLog, "hiprtcGetProgramLog");
    library.bind(api.getCodeSize, "hiprtcGetCodeSize");
    library.bind(api.getCode, "hiprtcGetCode");
    return api;
}

/// Where to find the name of a GPU's architecture. Only `hipDeviceProp_t` holds it, and ROCm 6 changed both
/// the layout of that struct and the name of the function that fills it.
struct PropertiesLayout {
    const char* function;
    std::size_t architectureOffset;
};

constexpr PropertiesLayout rocm5{"hipGetDeviceProperties", 396};
constexpr PropertiesLayout rocm6{"hipGetDevicePropertiesR0600", 1160};
constexpr std::size_t amplePropertiesBytes = 4096;

static_assert(offsetof(hipDeviceProp_t, gcnArchName) ==
              (HIP_VERSION_MAJOR < 6 ? rocm5 : rocm6).architectureOffset);
static_assert(sizeof(hipDeviceProp_t) <= amplePropertiesBytes);

} // namespace

const Runtime& runtime() {
    return amdRuntime();
}

const Hiprtc& hiprtc() {
    static const Hiprtc api = loadCompiler();
    return api;
}

/// Each compilation resets LLVM's global options, and ROCm 5.2 aborts the process if two overlap.
bool compilesInParallel() {
    return false;
}

std::string compilerRelease() {
    // The runtime's version is used, because `hiprtcVersion` gives the same answer in every release.
    return fmt::format("ROCm {}", runtimeVersion());
}

std::string compilerName() {
    const int version = runtimeVersion();
    return fmt::format("hiprtc {}.{} ({})", version / 10'000'000, version / 100'000 % 100,
                       compilerLibrary().fileOf("hiprtcCompileProgram").string());
}

std::string architectureOf(int device) {
    const PropertiesLayout& layout = runtimeLibrary().has(rocm6.function) ? rocm6 : rocm5;
    hipError_t (*getProperties)(void* properties, int device) = nullptr;
    runtimeLibrary().bind(getProperties, layout.function);

    alignas(std::max_align_t) std::array<char, amplePropertiesBytes> properties{};
    check(getProperties(properties.data(), device), "read a device's properties");
    return &properties[layout.architectureOffset];
}

std::string architectureFlag(const std::string& architecture) {
    return "--offload-arch=" + architecture;
}

int sharedBytesOf(int device) {
    return attributeOf(device, hipDeviceAttributeMaxSharedMemoryPerBlock);
}

hipError_t grantSharedMemory(hipFunction_t /*function*/, int /*bytes*/) {
    return hipSuccess; // On AMD's GPUs a kernel may use all of the shared memory without opting in.
}

// AMD's platform has no contexts, so a device's number serves as its `ContextId`.

hipError_t findContext(ContextId& id, int device) {
    id = device;
    return hipSuccess;
}

hipError_t getCurrentContext(ContextId& id) {
    int device = 0;
    const hipError_t error = amdRuntime().getDevice(&device);
    id = device;
    return error;
}

hipError_t setCurrentContext(ContextId id) {
    return amdRuntime().setDevice(static_cast<int>(id));
}

} // namespace gpuconv::backend::hip
