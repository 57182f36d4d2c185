#pragma once

#include "backend/backend.hpp"

#include <string_view>

namespace gpuconv::backend {

/// These throw `KernelRejected` if a kernel needs more threads, or more shared memory, than `most`. The error
/// carries `most` in its `allowance`.
void requireThreads(const KernelSource& source, std::int64_t most);
void requireSharedBytes(const KernelSource& source, std::int64_t most);

/// Throws `KernelRejected` if a kernel needs more threads or shared memory than the device's limits, which
/// are known before compiling. Some drivers would fail only at the launch.
void requireWithin(const KernelSource& source, const DeviceLimits& limits);

/// Throws the error for a failed compilation: `KernelRejected` if the log blames the kernel's size, and
/// otherwise `CompileFailed`.
[[noreturn]] void failToCompile(std::string_view compiler, std::string_view log);

} // namespace gpuconv::backend
