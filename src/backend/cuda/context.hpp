#pragma once

#include "backend/cuda/driver.hpp"

/// `primaryContext` and `borrowedContext` both throw `DeviceUnavailable` if no NVRTC can compile for the GPU.
namespace gpuconv::backend::cuda {

/// Throws `DeviceUnavailable` if no process may use the GPU, or no NVRTC fits it. It makes no context.
void requireUsable(DeviceHandle device);

/// Retains a GPU's primary context, which the CUDA runtime uses too. Throws `DeviceUnavailable` if the GPU is
/// in exclusive mode and another process is using it.
std::shared_ptr<const module_api::Context> primaryContext(DeviceHandle device);

/// Wraps a context of the caller's, who must keep it alive.
std::shared_ptr<const module_api::Context> borrowedContext(ContextHandle context);

DeviceHandle deviceOf(ContextHandle context);

/// Finds the context that must be current for calls on a stream. That is `context` itself, or a green context
/// (a partition of the GPU within its primary context). The result is empty for a stream of any other
/// context, where the memory and the kernels of `context` cannot be used. `isPrimary` says whether `context`
/// is a primary one.
///
/// To the caller, a default stream's handle means the default stream of the current context. It is read that
/// way here too if `context` is primary and the current context is on the same GPU. Otherwise it means the
/// default stream of `context`.
std::optional<module_api::Context::Id> homeOf(const module_api::Context& context, StreamHandle stream,
                                              bool isPrimary);

} // namespace gpuconv::backend::cuda
