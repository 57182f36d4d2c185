#include <gpuconv/interop/hip.hpp>

#include "backend/module_api/device.hpp"
#include "interop/pointer_view.hpp"

namespace gpuconv::hip {

using backend::module_api::ModuleDevice;
using backend::module_api::StreamHandle;
using backend::module_api::StreamQueue;

constexpr std::string_view backendName = "hip";

Device device(int number) {
    return Device::open(fmt::format("{}:{}", backendName, number));
}

Stream stream(const Device& device, NativeStream stream) {
    const auto& context = interop::deviceOf<ModuleDevice>(device, backendName).context();
    return makeStream(device, std::make_unique<StreamQueue>(context, reinterpret_cast<StreamHandle>(stream)));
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

} // namespace gpuconv::hip
