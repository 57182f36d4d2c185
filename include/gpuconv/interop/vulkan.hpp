#pragma once

#include <gpuconv/device.hpp>
#include <gpuconv/stream.hpp>
#include <gpuconv/view.hpp>

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <utility>
#include <vector>

/// For programs that own a Vulkan device. gpuconv never destroys a handle that it is given; each must outlive
/// all that gpuconv made from it.
///
/// Each `apply` and `setKernel` starts with a barrier against all earlier commands of its queue, and ends
/// with none: before you use what it read or wrote, put a barrier from the compute stage's shader writes.
namespace gpuconv::vulkan {

/// An optional feature. Later releases may add more.
enum class Feature {
    ShaderFloat64,            ///< For double arithmetic.
    ShaderInt64,              ///< For indices beyond 2^31, and for addresses.
    BufferDeviceAddress,      ///< For arrays beyond `maxStorageBufferRange`.
    StorageBuffer16BitAccess, ///< For arrays of 16-bit types.
    StorageBuffer8BitAccess,  ///< For arrays of 8-bit types.
    ShaderFloatControls,      ///< Lets kernels ask the driver to keep infinities, NaNs and signed zeros.
};

/// The caller's device, of Vulkan 1.1 or later. Later releases may append fields.
struct DeviceHandles {
    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physicalDevice = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;

    /// It becomes the device's own stream, and must be able to compute. Planning and copies submit to it
    /// too, so do not use it on one thread while another is in gpuconv.
    VkQueue queue = VK_NULL_HANDLE;
    std::uint32_t queueFamily = 0;

    /// Those that `device` was created with. A plan that needs another one is refused.
    std::vector<Feature> features;

    /// Needed only if the instance did not come from the system's loader.
    PFN_vkGetInstanceProcAddr getInstanceProcAddr = nullptr;
};

/// A place in one of the caller's buffers.
struct NativeMemory {
    VkBuffer buffer = VK_NULL_HANDLE;
    std::int64_t offset = 0; ///< In elements.
};

/// Each call makes a separate `Device`, with its own kernels. The functions below take only such a device.
GPUCONV_API Device device(const DeviceHandles& handles);

/// A stream that submits to another queue of the same family. A later call of a plan that ran there may
/// submit to it too, to signal a semaphore, so the rule for `DeviceHandles::queue` holds for it as well.
GPUCONV_API Stream stream(const Device& device, VkQueue queue);

/// `size` elements of a storage buffer. For an array beyond `maxStorageBufferRange`, the buffer must also
/// have the device-address usage.
GPUCONV_API View view(const Device& device, NativeMemory memory, Type type, std::int64_t size);

/// The commands that gpuconv writes into one command buffer. It owns their descriptor sets, so keep it, or a
/// copy, until the command buffer has run for the last time.
class Recording {
public:
    /// For any number of calls of `apply` and `setKernel` on device memory. They change the bound compute
    /// pipeline, its descriptor sets and the push constants.
    const Stream& stream() const { return stream_; }

private:
    friend Recording record(const Device& device, VkCommandBuffer commands);

    explicit Recording(Stream stream) : stream_(std::move(stream)) {}

    Stream stream_;
};

/// `commands` must be of the device's queue family, and be recording outside a render pass whenever the
/// recording's stream is used. The caller ends and submits it.
[[nodiscard]] GPUCONV_API Recording record(const Device& device, VkCommandBuffer commands);

} // namespace gpuconv::vulkan
