#pragma once

#include "backend/backend.hpp"

#include <memory>

namespace gpuconv::backend {

/// The caller's device memory from `pointer` on, for a CUDA device's bindings. It frees nothing.
std::unique_ptr<Memory> borrowCudaMemory(const void* pointer);

} // namespace gpuconv::backend
