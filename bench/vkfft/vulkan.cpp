#include "vkfft/multiply_source.hpp"
#include "vkfft/vulkan_device.hpp"

#include <fmt/format.h>
#include <glslang/Public/resource_limits_c.h>

#include <array>
#include <cstring>

namespace gpuconv::bench::vkfft {

namespace {

constexpr std::string_view multiplyShader = R"(#version 450
#define Complex {}
layout(local_size_x = {}) in;
layout(std430, binding = 0) readonly buffer Inputs {{ Complex inputs[]; }};
layout(std430, binding = 1) readonly buffer Kernels {{ Complex kernels[]; }};
layout(std430, binding = 2) writeonly buffer Products {{ Complex products[]; }};
void main() {{
    uint group = gl_WorkGroupID.x;
    uint thread = gl_LocalInvocationID.x;
    {}
}}
)";

std::vector<std::uint32_t> compile(const std::string& source) {
    const glslang_input_t input{.language = GLSLANG_SOURCE_GLSL,
                                .stage = GLSLANG_STAGE_COMPUTE,
                                .client = GLSLANG_CLIENT_VULKAN,
                                .client_version = GLSLANG_TARGET_VULKAN_1_0,
                                .target_language = GLSLANG_TARGET_SPV,
                                .target_language_version = GLSLANG_TARGET_SPV_1_0,
                                .code = source.c_str(),
                                .default_version = 450,
                                .resource = glslang_default_resource()};
    const std::shared_ptr<glslang_shader_t> shader(glslang_shader_create(&input), glslang_shader_delete);
    const std::shared_ptr<glslang_program_t> program(glslang_program_create(), glslang_program_delete);
    if (glslang_shader_preprocess(shader.get(), &input) == 0 ||
        glslang_shader_parse(shader.get(), &input) == 0) {
        throw std::runtime_error(glslang_shader_get_info_log(shader.get()));
    }
    glslang_program_add_shader(program.get(), shader.get());
    if (glslang_program_link(program.get(), GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT) == 0) {
        throw std::runtime_error(glslang_program_get_info_log(program.get()));
    }
    glslang_program_SPIRV_generate(program.get(), input.stage);
    std::vector<std::uint32_t> words(glslang_program_SPIRV_get_size(program.get()));
    glslang_program_SPIRV_get(program.get(), words.data());
    return words;
}

/// A compute pipeline, bound to its storage buffers for good.
class Dispatch {
public:
    Dispatch(const VulkanDevice& device, const std::string& source, const std::vector<VkBuffer>& buffers,
             std::uint32_t groups)
        : commands_(device.commands), groups_(groups) {
        const auto count = static_cast<std::uint32_t>(buffers.size());
        std::vector<VkDescriptorSetLayoutBinding> bindings(count);
        for (std::uint32_t i = 0; i < count; ++i) {
            bindings[i] = {i, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT};
        }
        VkDescriptorSetLayout setLayout =
            device.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                          {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                           .bindingCount = count,
                           .pBindings = bindings.data()},
                          owner_);
        layout_ = device.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                 .setLayoutCount = 1,
                                 .pSetLayouts = &setLayout},
                                owner_);
        makePipeline(device, compile(source));
        makeSet(device, setLayout, buffers);
    }

    void operator()() const {
        vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
        vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set_, 0, nullptr);
        vkCmdDispatch(commands_, groups_, 1, 1);

        // As VkFFT puts after each of its own.
        const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                      .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                      .dstAccessMask = VK_ACCESS_SHADER_READ_BIT};
        constexpr VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
        vkCmdPipelineBarrier(commands_, compute, compute, 0, 1, &barrier, 0, nullptr, 0, nullptr);
    }

private:
    static constexpr VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

    void makePipeline(const VulkanDevice& device, std::span<const std::uint32_t> code) {
        VkShaderModule shader = device.create(vkCreateShaderModule, vkDestroyShaderModule,
                                              {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                               .codeSize = code.size_bytes(),
                                               .pCode = code.data()},
                                              owner_);
        const VkComputePipelineCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                      .module = shader,
                      .pName = "main"},
            .layout = layout_};
        check(vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_),
              "make a pipeline");
        device.own(pipeline_, vkDestroyPipeline, owner_);
    }

    void makeSet(const VulkanDevice& device, VkDescriptorSetLayout layout,
                 const std::vector<VkBuffer>& buffers) {
        const VkDescriptorPoolSize size{storage, static_cast<std::uint32_t>(buffers.size())};
        VkDescriptorPool pool = device.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                              {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                               .maxSets = 1,
                                               .poolSizeCount = 1,
                                               .pPoolSizes = &size},
                                              owner_);
        const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                               .descriptorPool = pool,
                                               .descriptorSetCount = 1,
                                               .pSetLayouts = &layout};
        check(vkAllocateDescriptorSets(device.handle, &info, &set_), "make a descriptor set");

        for (std::uint32_t i = 0; i < buffers.size(); ++i) {
            const VkDescriptorBufferInfo whole{buffers[i], 0, VK_WHOLE_SIZE};
            const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                             .dstSet = set_,
                                             .dstBinding = i,
                                             .descriptorCount = 1,
                                             .descriptorType = storage,
                                             .pBufferInfo = &whole};
            vkUpdateDescriptorSets(device.handle, 1, &write, 0, nullptr);
        }
    }

    std::shared_ptr<void> owner_;
    VkCommandBuffer commands_;
    std::uint32_t groups_;
    VkPipelineLayout layout_{};
    VkPipeline pipeline_{};
    VkDescriptorSet set_{};
};

class VulkanGpu final : public Gpu {
public:
    explicit VulkanGpu(const std::string& name)
        : device_(name), staging_(device_.allocate(mostHostBytes, &host_)) {}

    VkFFTConfiguration configuration() override {
        return {.physicalDevice = &device_.physical,
                .device = &device_.handle,
                .queue = &device_.queue,
                .commandPool = &device_.pool,
                .fence = &device_.fence,
                .isCompilerInitialized = 1};
    }

    VkFFTLaunchParams launchParameters() override { return {.commandBuffer = &device_.commands}; }
    Memory allocate(std::uint64_t bytes) override { return device_.allocate(bytes); }

    void write(const Memory& memory, std::uint64_t offset, std::span<const std::byte> host) override {
        std::memcpy(host_, host.data(), host.size());
        copy(staging_, memory, {0, offset, host.size()});
    }

    void read(const Memory& memory, std::uint64_t offset, std::span<std::byte> host) override {
        copy(memory, staging_, {offset, 0, host.size()});
        std::memcpy(host.data(), host_, host.size());
    }

    void copyFromStart(const Memory& memory, std::uint64_t offset, std::uint64_t bytes) override {
        copy(memory, memory, {0, offset, bytes});
    }

    Work multiplier(const Row& row, const Memory& input, const Memory& kernels,
                    const Memory& product) override {
        const MultiplySource source(row);
        const std::string text = fmt::format(multiplyShader, row.isDouble() ? "dvec2" : "vec2",
                                             MultiplySource::threads, source.body);
        return Dispatch(device_, text, {input.handle, kernels.handle, product.handle}, source.groups);
    }

    double milliseconds(const Work& work) override { return device_.submit(work); }
    bool idlesAtLowClocks() const override { return true; }

private:
    void copy(const Memory& from, const Memory& to, const VkBufferCopy& region) const {
        device_.submit([&] { vkCmdCopyBuffer(device_.commands, from.handle, to.handle, 1, &region); });
    }

    VulkanDevice device_;
    void* host_ = nullptr;
    Memory staging_;
};

} // namespace

std::unique_ptr<Gpu> openGpu(int /*ordinal*/, const std::string& name) {
    glslang_initialize_process();
    return std::make_unique<VulkanGpu>(name);
}

} // namespace gpuconv::bench::vkfft
