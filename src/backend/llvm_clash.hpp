#pragma once

#include "support/fail.hpp"
#include "support/system.hpp"

/// Debian 12's HIP compiler holds a copy of clang, and its OpenCL drivers (PoCL and Mesa) load another. Both
/// register their options with one shared LLVM, which then aborts the process. So whichever back end comes
/// second is refused.
namespace gpuconv::backend {

/// Throws `DeviceUnavailable` if Debian 12's HIP compiler is loaded.
inline void refuseOpenClBesideHip() {
    constexpr const char* llvmFunction = "LLVMContextCreate";
    const auto compiler = SharedLibrary::ifLoaded("libamd_comgr.so.2");
    if (compiler && compiler->has(llvmFunction) &&
        compiler->fileOf(llvmFunction).filename() == "libLLVM-15.so.1") {
        fail(ErrorCode::DeviceUnavailable,
             "Debian's HIP compiler is loaded, and its OpenCL drivers cannot share a process with that; set "
             "GPUCONV_DEVICE=opencl to leave HIP alone");
    }
}

/// Throws `DeviceUnavailable` if `runtime`, the file of the HIP runtime, is Debian 12's, and an OpenCL driver
/// has loaded its clang. The runtime would load its compiler as soon as it found a GPU.
inline void refuseHipBesideOpenCl(const std::filesystem::path& runtime) {
    std::error_code ignored;
    const std::string name = std::filesystem::canonical(runtime, ignored).filename().string();
    if (name.starts_with("libamdhip64.so.5.2.") && SharedLibrary::ifLoaded("libclang-cpp.so.15")) {
        fail(ErrorCode::DeviceUnavailable,
             "an OpenCL driver is loaded, and Debian's HIP cannot share a process with that; set "
             "GPUCONV_DEVICE=hip to leave OpenCL alone");
    }
}

} // namespace gpuconv::backend
