#pragma once

#include "backend/backend.hpp"

#include <fmt/format.h>

namespace gpuconv::backend {

/// Throws `KernelRejected` if a kernel needs more of a resource than it can have.
inline void requireResource(const KernelSource& source, std::string_view resource, std::int64_t needed,
                            std::int64_t most) {
    if (needed > most) {
        throw KernelRejected(
            fmt::format("the kernel {} needs {} {}, but can have {}", source.name, needed, resource, most));
    }
}

/// The same for what is known before compiling. Some drivers would fail only at the launch.
inline void requireWithin(const KernelSource& source, const DeviceLimits& limits) {
    requireResource(source, "threads", source.threads, limits.threads);
    requireResource(source, "bytes of shared memory", source.sharedBytes, limits.sharedBytes);
}

/// Throws `KernelRejected` if a failed compiler's log blames the kernel's size, and else `CompileFailed`.
[[noreturn]] inline void failToCompile(std::string_view compiler, std::string_view log) {
    const std::string message = fmt::format("{} rejected a kernel:\n{}", compiler, log);

    // The words of NVIDIA's ptxas, and then of LLVM for AMD.
    for (const char* words : {"uses too much", "Register allocation failed", "Insufficient registers",
                              "exceeds limit", "limit exceeded", "ran out of registers"}) {
        if (log.find(words) != std::string_view::npos) {
            throw KernelRejected(message);
        }
    }
    throw Error(ErrorCode::CompileFailed, message);
}

} // namespace gpuconv::backend
