#pragma once

#include "backend/vulkan/context.hpp"
#include "ir/shader_interface.hpp"

#include <atomic>

namespace gpuconv::backend::vulkan {

/// Checks that the device can run a kernel, and compiles it to SPIR-V.
Binary compileFor(const Context& context, const KernelSource& source);

/// A compute pipeline for one kernel, with its layouts. The constructor throws `KernelRejected` if the driver
/// refuses the kernel.
class Pipeline {
public:
    Pipeline(SharedContext context, const KernelSource& source, const Binary& binary);

    const ir::ShaderInterface& shader() const { return shader_; }
    VkDescriptorSetLayout setLayout() const { return setLayout_.get(); }
    VkPipelineLayout layout() const { return layout_.get(); }
    VkPipeline handle() const { return handle_.get(); }

private:
    SharedContext context_;
    ir::ShaderInterface shader_;
    Owned<VkDescriptorSetLayout> setLayout_;
    Owned<VkPipelineLayout> layout_;
    Owned<VkPipeline> handle_;
};

/// A loaded Vulkan kernel.
struct PipelineKernel final : Kernel {
    explicit PipelineKernel(std::shared_ptr<const Pipeline> loaded) : pipeline(std::move(loaded)) {}

    std::shared_ptr<const Pipeline> pipeline; ///< Work in flight also keeps the pipeline alive.

    /// Whether a launch has finished. It is tracked only if `Context::waitsForFirstLaunches` is set.
    mutable std::atomic<bool> hasRun = false;
};

} // namespace gpuconv::backend::vulkan
