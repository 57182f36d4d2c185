#pragma once

#include <gpuconv/device.hpp>
#include <gpuconv/stream.hpp>
#include <gpuconv/view.hpp>

#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): OpenCL's own names, so that its
// headers are not needed
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

/// For programs with OpenCL code of their own. gpuconv retains what it borrows, and the handles that it hands
/// out are not retained for the caller. A device, stream or view of another back end is an `InvalidArgument`.
namespace gpuconv::opencl {

using NativeContext = _cl_context*;      ///< `cl_context`
using NativeDevice = _cl_device_id*;     ///< `cl_device_id`
using NativeStream = _cl_command_queue*; ///< `cl_command_queue`
using NativeBuffer = _cl_mem*;           ///< `cl_mem`

struct NativeMemory {
    NativeBuffer buffer = nullptr;
    std::int64_t offset = 0; ///< In elements.
};

/// One of the devices of the caller's context. Each call makes a separate one, with its own queue and
/// kernels.
GPUCONV_API Device device(NativeContext context, NativeDevice device);

/// The caller's queue: an in-order one, on the device and in its context.
GPUCONV_API Stream stream(const Device& device, NativeStream stream);

/// `size` elements of the caller's buffer, which is in the device's context.
GPUCONV_API View view(const Device& device, NativeMemory memory, Type type, std::int64_t size);

/// The handle of a stream, or of a device's own.
GPUCONV_API NativeStream nativeStream(const Stream& stream);
GPUCONV_API NativeStream nativeStream(const Device& device);

/// Where the first element of a view of device memory is.
GPUCONV_API NativeMemory nativeMemory(const ConstView& view);

} // namespace gpuconv::opencl
