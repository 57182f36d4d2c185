#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

/// Finds and loads NVRTC, of which a machine may have several. Versions are numbered as CUDA numbers them,
/// 12040 for 12.4, and architectures as compute capabilities without the dot, 90 for sm_90.
namespace gpuconv::backend::cuda {

using ProgramHandle = struct OpaqueProgram*;

/// The entry points and the properties of one loaded release of NVRTC.
struct Nvrtc {
    /// An `nvrtcResult`. Every other value is a failure.
    enum class Result : int { Success = 0 };

    /// The two functions that read one output of a compilation: the log, the cubin or the PTX.
    struct Output {
        Result (*getSize)(ProgramHandle program, std::size_t* bytes);
        Result (*get)(ProgramHandle program, char* data);
    };

    const char* (*getErrorString)(Result result);
    Result (*createProgram)(ProgramHandle* program, const char* source, const char* name, int headerCount,
                            const char* const* headers, const char* const* headerNames);
    Result (*destroyProgram)(ProgramHandle* program);
    Result (*compileProgram)(ProgramHandle program, int flagCount, const char* const* flags);
    Output log;
    Output cubin;
    Output ptx;

    int version;
    std::vector<int> architectures;
    std::filesystem::path file;

    /// Throws `CompileFailed` unless the call succeeded.
    void check(Result result) const;

    /// The newest architecture that this NVRTC supports and that is no newer than the given one, or 0 if
    /// there is none.
    int nearestKnown(int architecture) const;

    /// The version and the file, such as "NVRTC 12.4 (/usr/local/cuda/lib64/libnvrtc.so.12)".
    std::string name() const;
};

/// Chooses an NVRTC whose kernels run on a GPU of this architecture under a driver of this version, where 0
/// means any driver. Of those that fit, it prefers one under `CUDA_HOME` or `CUDA_PATH`, then one that the
/// process has already loaded, and then the newest. The choice lasts as long as the process.
///
/// If none fits, it throws `DeviceUnavailable`, and says what is wrong with each and what to install.
const Nvrtc& nvrtcFor(int architecture, int driverVersion);

/// Formats a CUDA version: "12.4" for 12040.
std::string versionText(int version);

} // namespace gpuconv::backend::cuda
