#pragma once

#include "backend/backend.hpp"

#include <string>

/// Compiles with hiprtc, which needs no GPU. The first call loads hiprtc, or throws `DeviceUnavailable`.
namespace gpuconv::backend::hip {

/// Compiles the source to a code object for an architecture such as "gfx90a". Throws `CompileFailed` or
/// `KernelRejected`, with the log, if the source is rejected.
Binary compile(const std::string& source, const std::string& architecture);

/// The compiler's release and flags: all that a binary depends on besides its source.
std::string compilerIdentity(const std::string& architecture);

} // namespace gpuconv::backend::hip
