#pragma once

#include <gpuconv/device.hpp>
#include <gpuconv/stream.hpp>
#include <gpuconv/view.hpp>

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): HIP's own names, so that its headers are not needed
struct CUstream_st;
struct ihipStream_t;
// NOLINTEND(readability-identifier-naming)

/// For programs with HIP code of their own. A device's own stream is the null stream.
///
/// What is borrowed stays the caller's, and must outlive its use. A device, stream or view of another back
/// end is an `InvalidArgument`.
namespace gpuconv::hip {

#ifdef __HIP_PLATFORM_NVIDIA__
using NativeStream = CUstream_st*; ///< `hipStream_t`
#else
using NativeStream = ihipStream_t*; ///< `hipStream_t`
#endif

/// The device of that number, as `hipGetDevice` gives it. It is the same one as "hip:N".
Device device(int number);

/// The caller's stream, which is on the device. Null is the null stream.
Stream stream(const Device& device, NativeStream stream);

/// `size` elements of the caller's device memory. `pointer` must be a multiple of the element's size.
View view(const Device& device, void* pointer, Type type, std::int64_t size);
ConstView view(const Device& device, const void* pointer, Type type, std::int64_t size);

/// The handle of a stream, or of a device's own.
NativeStream nativeStream(const Stream& stream);
NativeStream nativeStream(const Device& device);

/// Where the first element of a view of device memory is.
void* nativeMemory(const View& view);
const void* nativeMemory(const ConstView& view);

} // namespace gpuconv::hip
