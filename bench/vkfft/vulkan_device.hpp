#pragma once

#include "vkfft/gpu.hpp"

namespace gpuconv::bench::vkfft {

/// `action` completes "Vulkan could not ...".
void check(VkResult result, const std::string& action);

/// A device with one queue and one command buffer. VkFFT keeps pointers to its handles.
class VulkanDevice {
public:
    explicit VulkanDevice(const std::string& name);

    /// Calls a `vkCreate` function. The object lives as long as `owner`, and goes before what that held
    /// already.
    template <class Info, class Handle, class Destroy>
    Handle create(VkResult (*function)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                  Destroy destroy, const std::type_identity_t<Info>& info,
                  std::shared_ptr<void>& owner) const {
        Handle object{};
        check(function(handle, &info, nullptr, &object), "make an object");
        own(object, destroy, owner);
        return object;
    }

    template <class Handle, class Destroy>
    void own(Handle object, Destroy destroy, std::shared_ptr<void>& owner) const {
        owner = {nullptr, [=, device = handle, earlier = owner](void*) { destroy(device, object, nullptr); }};
    }

    /// If `mapped` is given, the memory is the host's, and that receives its address.
    Memory allocate(std::uint64_t bytes, void** mapped = nullptr) const;

    /// Records the work and a barrier, and gives the milliseconds from its submission to its end.
    double submit(const Work& record) const;

    VkPhysicalDevice physical{};
    VkDevice handle{};
    VkQueue queue{};
    VkCommandPool pool{};
    VkCommandBuffer commands{};
    VkFence fence{};

private:
    std::shared_ptr<void> owner_;
};

} // namespace gpuconv::bench::vkfft
