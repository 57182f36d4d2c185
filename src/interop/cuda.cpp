#include <gpuconv/interop/cuda.hpp>

#include "backend/cuda/context.hpp"
#include "backend/cuda/description.hpp"
#include "backend/module_api/device.hpp"
#include "interop/pointer_view.hpp"

namespace gpuconv::cuda {

using backend::module_api::ModuleDevice;
using backend::module_api::StreamHandle;
using backend::module_api::StreamQueue;

constexpr std::string_view backendName = "cuda";

Device device(NativeContext context) {
    if (context == nullptr) {
        fail(ErrorCode::InvalidArgument, "the CUDA context is null; \"cuda:N\" opens a GPU's primary one");
    }
    const auto handle = reinterpret_cast<backend::cuda::ContextHandle>(context);
    return borrowedDevice(backendName, backend::cuda::describe(backend::cuda::deviceOf(handle)),
                          std::make_unique<ModuleDevice>(backend::cuda::borrowedContext(handle)));
}

Stream stream(const Device& device, NativeStream stream) {
    const auto& context = interop::deviceOf<ModuleDevice>(device, backendName).context();
    const auto handle = reinterpret_cast<StreamHandle>(stream);
    const auto home = backend::cuda::homeOf(*context, handle, device.info().id != "cuda:borrowed");
    if (!home) {
        fail(ErrorCode::InvalidArgument,
             "the stream {} is in another context than that of {}; borrow its context with cuda::device",
             static_cast<void*>(stream), device.info().id);
    }
    return makeStream(device, std::make_unique<StreamQueue>(context, handle, *home));
}

View view(const Device& device, void* pointer, Type type, std::int64_t size) {
    return interop::pointerView(device, backendName, pointer, type, size);
}

ConstView view(const Device& device, const void* pointer, Type type, std::int64_t size) {
    return interop::pointerView(device, backendName, pointer, type, size);
}

NativeStream nativeStream(const Stream& stream) {
    return reinterpret_cast<NativeStream>(interop::queueOf<StreamQueue>(stream, backendName).stream());
}

NativeStream nativeStream(const Device& device) {
    requireBackend(device, backendName);
    return nullptr;
}

void* nativeMemory(const View& view) {
    return interop::pointerOf(view, backendName);
}

const void* nativeMemory(const ConstView& view) {
    return interop::pointerOf(view, backendName);
}

} // namespace gpuconv::cuda
