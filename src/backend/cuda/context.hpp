#pragma once

#include "backend/cuda/driver.hpp"

/// Both ways to a context throw `DeviceUnavailable` if there is no NVRTC that compiles for its GPU.
namespace gpuconv::backend::cuda {

/// Throws `DeviceUnavailable` if no process may use the GPU, or no NVRTC fits it. It makes no context.
void requireUsable(DeviceHandle device);

/// A reference to a GPU's primary context, which the CUDA runtime uses too. Throws `DeviceUnavailable` if the
/// GPU is in exclusive mode and another process has it.
std::shared_ptr<const module_api::Context> primaryContext(DeviceHandle device);

/// The caller's context, which the caller keeps alive.
std::shared_ptr<const module_api::Context> borrowedContext(ContextHandle context);

DeviceHandle deviceOf(ContextHandle context);

/// The context that a stream is in, if the memory and the kernels of `context` serve there: that one itself,
/// or a green context, which is a part of the primary one.
///
/// To the caller, the handle of a default stream means that of the current context. A primary context takes
/// it so too, if the current one is on its GPU.
std::optional<module_api::Context::Id> homeOf(const module_api::Context& context, StreamHandle stream,
                                              bool isPrimary);

} // namespace gpuconv::backend::cuda
