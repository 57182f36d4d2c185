#pragma once

#include "backend/module_api/memory.hpp"
#include "interop/handles.hpp"

namespace gpuconv::interop {

/// Makes a view of the caller's CUDA or HIP memory. Throws `InvalidArgument` unless the pointer is aligned to
/// the size of an element.
inline View pointerView(const Device& device, std::string_view backendName, const void* pointer, Type type,
                        std::int64_t size) {
    const ConstView checked(pointer, type, size);
    requireBackend(device, backendName);
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    if (address % sizeOf(type) != 0) {
        fail(ErrorCode::InvalidArgument, "the address {} is not a multiple of {}, the size of a {} element",
             pointer, sizeOf(type), nameOf(type));
    }
    return makeView(device, std::make_unique<backend::module_api::Pointer>(address), type, checked.size());
}

/// The device pointer to the first element of any view of CUDA or HIP memory.
inline void* pointerOf(const ConstView& view, std::string_view backendName) {
    return backend::module_api::pointerTo(backend::module_api::addressOf(bindingOf(view, backendName)));
}

} // namespace gpuconv::interop
