#pragma once

#include "backend/backend.hpp"

#include <string>

/// NVRTC, which needs no GPU. The first call loads it, or throws `DeviceUnavailable`. Calls from several
/// threads run in parallel.
namespace gpuconv::backend::cuda {

struct CompileOptions {
    int architecture = 0;         ///< The compute capability without its dot: 90 for sm_90.
    bool reportResources = false; ///< Has ptxas write each kernel's registers and spills to the log.
};

struct Compiled {
    Binary binary; ///< A cubin; or, if NVRTC does not know the architecture, PTX for the nearest older one.
    std::string log;
};

/// Throws `CompileFailed` or `KernelRejected`, with the log, if the source is rejected.
Compiled compile(const std::string& source, const CompileOptions& options);

/// As CUDA numbers its versions: 12040 for 12.4.
int compilerVersion();

/// "12.4" for 12040.
std::string versionText(int version);

/// The compiler's version and flags: all that a binary depends on besides its source.
std::string compilerIdentity(const CompileOptions& options);

} // namespace gpuconv::backend::cuda
