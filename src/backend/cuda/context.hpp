#pragma once

#include "backend/cuda/driver.hpp"

/// Both ways to a context throw `DeviceUnavailable` if there is no NVRTC that compiles for its GPU.
namespace gpuconv::backend::cuda {

/// A reference to a GPU's primary context, which the CUDA runtime uses too.
std::shared_ptr<const module_api::Context> primaryContext(DeviceHandle device);

/// The caller's context, which the caller keeps alive.
std::shared_ptr<const module_api::Context> borrowedContext(ContextHandle context);

DeviceHandle deviceOf(ContextHandle context);

/// Whether a stream is one of that context's. The default streams are in every context.
bool isStreamOf(const module_api::Context& context, StreamHandle stream);

} // namespace gpuconv::backend::cuda
