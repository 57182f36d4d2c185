#pragma once

#include <gpuconv/device.hpp>
#include <gpuconv/view.hpp>

#include <cstdint>

/// For programs that own CUDA memory. A "cuda:N" device works in that GPU's primary context, the one that the
/// CUDA runtime uses, and enqueues on the legacy default stream.
namespace gpuconv::cuda {

/// `size` elements of the caller's device memory. `pointer` must be a multiple of the element's size.
View view(const Device& device, void* pointer, Type type, std::int64_t size);
ConstView view(const Device& device, const void* pointer, Type type, std::int64_t size);

} // namespace gpuconv::cuda
