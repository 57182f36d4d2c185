#pragma once

#include "backend/backend.hpp"

#include <string>

/// Compiles with NVRTC, which needs no GPU. Each call takes the NVRTC that `nvrtcFor` chooses for its
/// options, or throws `DeviceUnavailable`. Calls from several threads run in parallel.
namespace gpuconv::backend::cuda {

struct CompileOptions {
    int architecture = 0;         ///< The compute capability without its dot: 90 for sm_90.
    bool reportResources = false; ///< Has ptxas write each kernel's registers and spills to the log.

    /// The CUDA version of the driver that will load the binary, such as 12040 for 12.4; or 0 for any driver.
    int driverVersion = 0;
};

struct Compiled {
    Binary binary; ///< A cubin; or, if NVRTC does not know the architecture, PTX for the nearest older one.
    std::string log;
};

/// Throws `CompileFailed` or `KernelRejected`, with the log, if the source is rejected.
Compiled compile(const std::string& source, const CompileOptions& options);

/// The compiler's version and file, for messages and reports.
std::string compilerName(const CompileOptions& options);

/// The compiler's version and flags: all that a binary depends on besides its source.
std::string compilerIdentity(const CompileOptions& options);

} // namespace gpuconv::backend::cuda
