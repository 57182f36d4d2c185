#include <gpuconv/interop/cuda.hpp>

#include "access.hpp"
#include "backend/cuda/borrow.hpp"
#include "support/fail.hpp"

namespace gpuconv::cuda {

View view(const Device& device, void* pointer, Type type, std::int64_t size) {
    const ConstView checked(pointer, type, size);
    detail::Access::requireBackend(device, "cuda");
    if (reinterpret_cast<std::uintptr_t>(pointer) % sizeOf(type) != 0) {
        fail(ErrorCode::InvalidArgument, "the address {} is not a multiple of {}, the size of a {} element",
             static_cast<const void*>(pointer), sizeOf(type), nameOf(type));
    }
    return detail::Access::deviceView(device, backend::borrowCudaMemory(pointer), type, checked.size());
}

ConstView view(const Device& device, const void* pointer, Type type, std::int64_t size) {
    return view(device, const_cast<void*>(pointer), type, size);
}

} // namespace gpuconv::cuda
