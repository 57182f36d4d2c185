#pragma once

#include "backend/vulkan/context.hpp"

namespace gpuconv::backend::vulkan {

class Allocation;
class Pipeline;

/// Writes launches and copies into a command buffer, and keeps all that those commands need: descriptor sets,
/// pipelines and the library's own memory. Not thread-safe.
///
/// Every call starts with a barrier against all earlier commands of the queue, so none ends with one.
class Encoder {
public:
    /// The context must outlive it.
    Encoder(const Context& context, VkCommandBuffer commands) : context_(context), commands_(commands) {}

    void launch(std::span<const Launch> launches);

    /// The host can read what a download wrote once the commands are done.
    void upload(const Allocation& staging, Binding to, std::int64_t bytes);
    void download(Binding from, const Allocation& staging, std::int64_t bytes);

    /// The commands must be done, and never run again.
    void release();

private:
    /// Room for `sets` descriptor sets of up to `width` buffers each.
    struct Pool {
        Owned<VkDescriptorPool> handle;
        std::uint32_t sets;
        std::uint32_t width;
        std::uint32_t taken = 0;
    };

    void barrier(VkPipelineStageFlags after, VkAccessFlags writes, VkPipelineStageFlags before,
                 VkAccessFlags accesses) const;
    void copy(VkBuffer from, std::int64_t fromOffset, VkBuffer to, std::int64_t toOffset,
              std::int64_t bytes) const;
    void bind(const Pipeline& pipeline, const Launch& launch);
    void dispatch(const Pipeline& pipeline, std::int64_t groups) const;
    VkDescriptorSet allocateSet(const Pipeline& pipeline);
    Pool& poolFor(std::uint32_t descriptors);

    const Context& context_;
    VkCommandBuffer commands_;
    std::vector<std::shared_ptr<const void>> kept_;
    std::vector<Pool> pools_;

    // The arguments of one launch. They are members so that their memory is used again.
    std::vector<std::uint32_t> constants_;
    std::vector<VkDescriptorBufferInfo> ranges_;
    std::vector<VkWriteDescriptorSet> writes_;
};

} // namespace gpuconv::backend::vulkan
