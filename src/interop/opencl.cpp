#include <gpuconv/interop/opencl.hpp>

#include "backend/opencl/description.hpp"
#include "backend/opencl/device.hpp"
#include "backend/opencl/memory.hpp"
#include "interop/handles.hpp"

#include <algorithm>

namespace gpuconv::opencl {

using namespace backend::opencl;

namespace {

constexpr std::string_view backendName = "opencl";

void requireNonNull(const void* handle, std::string_view what) {
    if (handle == nullptr) {
        fail(ErrorCode::InvalidArgument, "the OpenCL {} is null", what);
    }
}

/// Whether the device, or one that it is a sub-device of, is in the context. A context that was made with
/// sub-devices may list either those or their parents.
bool isDeviceOf(cl_context context, cl_device_id device) {
    const auto members = queryArray<cl_device_id>(loader().getContextInfo, context, CL_CONTEXT_DEVICES);
    while (device != nullptr && std::ranges::find(members, device) == members.end()) {
        device = deviceProperty<cl_device_id>(device, CL_DEVICE_PARENT_DEVICE);
    }
    return device != nullptr;
}

} // namespace

Device device(NativeContext context, NativeDevice device) {
    requireNonNull(context, "context");
    requireNonNull(device, "device");
    const std::string name = deviceText(device, CL_DEVICE_NAME);
    if (!isDeviceOf(context, device)) {
        fail(ErrorCode::InvalidArgument, "the device {} is not one of the context's", name);
    }
    if (!isUsable(device)) {
        fail(ErrorCode::DeviceUnavailable, "the device {} is not available with OpenCL 1.2 and a compiler",
             name);
    }
    return borrowedDevice(backendName, describe(device),
                          std::make_unique<OpenClDevice>(retain(loader().retainContext, context), device));
}

Stream stream(const Device& device, NativeStream stream) {
    const auto& owner = interop::deviceOf<OpenClDevice>(device, backendName);
    requireNonNull(stream, "queue");

    const auto info = loader().getCommandQueueInfo;
    if (query<cl_context>(info, stream, CL_QUEUE_CONTEXT) != owner.context()) {
        fail(ErrorCode::InvalidArgument,
             "the queue is in another context than that of {}; borrow its context with opencl::device",
             device.info().id);
    }
    if (query<cl_device_id>(info, stream, CL_QUEUE_DEVICE) != owner.id()) {
        fail(ErrorCode::InvalidArgument, "the queue is on another of the context's devices than {} ({})",
             device.info().id, device.info().name);
    }
    const auto properties = query<cl_command_queue_properties>(info, stream, CL_QUEUE_PROPERTIES);
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
        fail(ErrorCode::InvalidArgument,
             "the queue is out of order; make one without CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
    }
    return makeStream(device, std::make_unique<OpenClQueue>(retain(loader().retainCommandQueue, stream)));
}

View view(const Device& device, NativeMemory memory, Type type, std::int64_t size) {
    const auto& owner = interop::deviceOf<OpenClDevice>(device, backendName);
    requireNonNull(memory.buffer, "buffer");

    auto borrowed = std::make_unique<OpenClMemory>(retain(loader().retainMemObject, memory.buffer));
    if (borrowed->property<cl_context>(CL_MEM_CONTEXT) != owner.context()) {
        fail(ErrorCode::InvalidArgument,
             "the buffer is in another context than that of {}; borrow its context with opencl::device",
             device.info().id);
    }
    if (borrowed->property<cl_mem_object_type>(CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
        fail(ErrorCode::InvalidArgument, "the memory object is an image or a pipe; it must be a buffer");
    }
    const auto bytes = static_cast<std::int64_t>(borrowed->property<std::size_t>(CL_MEM_SIZE));
    return makeView(device, std::move(borrowed), type, bytes / sizeOf(type)).subview(memory.offset, size);
}

NativeStream nativeStream(const Stream& stream) {
    return interop::queueOf<OpenClQueue>(stream, backendName).handle();
}

NativeStream nativeStream(const Device& device) {
    return interop::deviceOf<OpenClDevice>(device, backendName).queue().handle();
}

NativeMemory nativeMemory(const ConstView& view) {
    const backend::Binding binding = interop::bindingOf(view, backendName);
    return {memoryOf(binding).buffer(), binding.byteOffset / sizeOf(view.type())};
}

} // namespace gpuconv::opencl
