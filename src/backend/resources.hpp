#pragma once

#include "backend/backend.hpp"

#include <string_view>

namespace gpuconv::backend {

/// Both throw `KernelRejected`, with the driver's number, if a kernel needs more than it can have.
void requireThreads(const KernelSource& source, std::int64_t most);
void requireSharedBytes(const KernelSource& source, std::int64_t most);

/// The same for what is known before compiling. Some drivers would fail only at the launch.
void requireWithin(const KernelSource& source, const DeviceLimits& limits);

/// Throws `KernelRejected` if a failed compiler's log blames the kernel's size, and else `CompileFailed`.
[[noreturn]] void failToCompile(std::string_view compiler, std::string_view log);

} // namespace gpuconv::backend
