#include "backend/vulkan/pipeline.hpp"

#include "backend/resources.hpp"
#include "backend/vulkan/compiler.hpp"
#include "ir/printer.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace gpuconv::backend::vulkan {

namespace {

/// The most loop iterations that one thread of the kernel runs. Each loop counts one extra, for the final
/// test of its counter.
double loopTurns(const ir::Kernel& kernel) {
    double turns = 0;
    std::vector<double> entries{1}; // How often each open block is entered.
    for (const ir::Instruction& self : kernel.code) {
        if (self.op == ir::Op::Loop) {
            turns += entries.back() * static_cast<double>(self.integer + 1);
            entries.push_back(entries.back() * static_cast<double>(self.integer));
        } else if (self.op == ir::Op::If) {
            entries.push_back(entries.back());
        } else if (self.op == ir::Op::End) {
            entries.pop_back();
        }
    }
    return turns;
}

/// Throws `Unsupported` if the kernel needs a feature that is not enabled, or more loop iterations than
/// lavapipe runs.
void checkFeatures(const Context& context, const ir::Kernel& kernel, const ir::ShaderInterface& shader) {
    const auto refuse = [](std::string_view what) {
        fail(ErrorCode::Unsupported, "the plan needs {}, which the device lacks or was made without", what);
    };
    if (shader.usesFloat64 && !context.enabled.float64) {
        refuse("double arithmetic (fp64: shaderFloat64)");
    }
    if (shader.usesAddresses && !context.enabled.addresses) {
        refuse(fmt::format("buffer device addresses (bufferDeviceAddress) for an array of {} bytes, as "
                           "maxStorageBufferRange is {}",
                           std::ranges::max(kernel.buffers, {}, &ir::Buffer::spanBytes).spanBytes,
                           context.physical.limits().maxStorageBufferRange));
    }
    if (shader.usesInt64 && !context.enabled.int64) {
        refuse("64-bit indices (int64: shaderInt64)");
    }
    if (shader.uses16BitStorage && !context.enabled.storage16) {
        refuse("arrays of 16-bit elements (storageBuffer16BitAccess)");
    }
    if (shader.uses8BitStorage && !context.enabled.storage8) {
        refuse("arrays of 8-bit elements (storageBuffer8BitAccess)");
    }
    if (context.physical.isLavapipe() && loopTurns(kernel) >= lavapipeTurns) {
        fail(ErrorCode::Unsupported, "lavapipe cuts loops short after {} turns, and the plan needs {}",
             lavapipeTurns, loopTurns(kernel));
    }
}

/// Throws if the kernel exceeds one of the device's limits. Vulkan would not report that: its behaviour is
/// undefined.
void checkLimits(const VkPhysicalDeviceLimits& limits, const KernelSource& source,
                 const ir::ShaderInterface& shader) {
    // The limits on arguments do not throw `KernelRejected`, which would ask for a smaller kernel: that would
    // take the same arguments.
    const auto require = [&](std::int64_t needed, std::string_view what, std::int64_t most,
                             std::string_view limit) {
        if (needed > most) {
            fail(ErrorCode::LimitExceeded, "the kernel {} takes {} {}, but the device's {} is {}",
                 source.name, needed, what, limit, most);
        }
    };
    require(shader.descriptors, "buffers", limits.maxPerStageDescriptorStorageBuffers,
            "maxPerStageDescriptorStorageBuffers");
    require(shader.descriptors, "buffers", limits.maxDescriptorSetStorageBuffers,
            "maxDescriptorSetStorageBuffers");
    require(shader.descriptors, "buffers", limits.maxPerStageResources, "maxPerStageResources");
    require(shader.pushBytes, "bytes of scalars, offsets and addresses", limits.maxPushConstantsSize,
            "maxPushConstantsSize");

    requireThreads(source,
                   std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]));
    requireSharedBytes(source, limits.maxComputeSharedMemorySize);
}

/// The most bytes of an array that a kernel takes through a descriptor. It is 0 where addresses are faster,
/// if all of them fit in the push constants.
std::int64_t descriptorBytesFor(const Context& context, const ir::Kernel& kernel) {
    const VkPhysicalDeviceLimits& limits = context.physical.limits();
    const bool takesAddresses =
        context.prefersAddresses &&
        std::cmp_less_equal(ir::ShaderInterface(kernel, 0).pushBytes, limits.maxPushConstantsSize);
    return takesAddresses ? 0 : limits.maxStorageBufferRange;
}

ir::ShaderInterface checkedInterface(const Context& context, const KernelSource& source) {
    if (!source.ir) {
        fail(ErrorCode::InvalidArgument, "the kernel {} lacks the IR that tells Vulkan its arguments",
             source.name);
    }
    const VkPhysicalDeviceLimits& limits = context.physical.limits();
    ir::ShaderInterface shader(*source.ir, descriptorBytesFor(context, *source.ir));
    checkFeatures(context, *source.ir, shader);
    checkLimits(limits, source, shader);
    return shader;
}

Owned<VkDescriptorSetLayout> createSetLayout(const Context& context, const ir::ShaderInterface& shader) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (std::uint32_t number = 0; number < shader.arrays.size(); ++number) {
        if (!shader.arrays[number].isAddressed()) {
            bindings.push_back({number, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
        }
    }
    if (shader.numberBytes > 0) {
        bindings.push_back({static_cast<std::uint32_t>(shader.arrays.size()),
                            VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
    }
    const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                                               .pBindings = bindings.data()};
    return {context, "make a descriptor set layout", info, context.api.createDescriptorSetLayout,
            context.api.destroyDescriptorSetLayout};
}

Owned<VkPipelineLayout> createLayout(const Context& context, VkDescriptorSetLayout set, int pushBytes) {
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, static_cast<std::uint32_t>(pushBytes)};
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = &set,
                                          .pushConstantRangeCount = 1,
                                          .pPushConstantRanges = &range};
    return {context, "make a pipeline layout", info, context.api.createPipelineLayout,
            context.api.destroyPipelineLayout};
}

Owned<VkShaderModule> createModule(const Context& context, const std::string& name, const Binary& binary) {
    constexpr std::uint32_t magic = 0x07230203;
    std::vector<std::uint32_t> words(binary.size() / 4 + 1);
    std::memcpy(words.data(), binary.data(), binary.size());
    if (words.front() != magic || binary.size() % 4 != 0) {
        fail(ErrorCode::CompileFailed, "the binary of the kernel {} is not SPIR-V", name);
    }
    const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = binary.size(),
                                        .pCode = words.data()};
    return {context, "load SPIR-V", info, context.api.createShaderModule, context.api.destroyShaderModule};
}

/// Returns GLSL that declares the execution mode SignedZeroInfNanPreserve for floats of `bits` bits. Without
/// it, a driver may assume that all values are finite. GLSL has no keyword for the mode, so it is given by
/// its SPIR-V numbers.
std::string preservingSpecials(int bits) {
    constexpr int capability = 4466;
    constexpr int executionMode = 4461;
    return fmt::format(
        "#extension GL_EXT_spirv_intrinsics : require\n"
        "spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], capabilities = [{}], {}, {});\n",
        capability, executionMode, bits);
}

/// Whether all that a kernel does with reals is to move, add and multiply them.
bool onlyAddsAndMultiplies(const ir::Kernel& kernel) {
    using enum ir::Op;
    constexpr std::array plain{Constant,  Negate, Add,   Subtract, Multiply, MultiplyAdd, Select,
                               Component, Load,   Store, Variable, Read,     Assign};
    const auto isRealValue = [&](ir::Id id) { return id != ir::none && ir::isReal(kernel.code[id].type); };
    return std::ranges::all_of(kernel.code, [&](const ir::Instruction& self) {
        const bool hasReals = ir::isReal(self.type) || std::ranges::any_of(self.operands, isRealValue);
        return !hasReals || self.op == Cast || std::ranges::count(plain, self.op) > 0;
    });
}

} // namespace

Binary compileFor(const Context& context, const KernelSource& source) {
    // `source.text` was printed for the longest descriptor range that any device has. If this device takes
    // some array by address, the kernel is printed again.
    const ir::ShaderInterface shader = checkedInterface(context, source);
    std::string text = shader.usesAddresses
                           ? ir::print(*source.ir, Dialect::Vulkan, descriptorBytesFor(context, *source.ir))
                           : source.text;

    // Asked to preserve specials, NVIDIA's compiler spends an instruction on each negation: a tenth of a
    // transform's. Its sums and products pass infinities and NaNs on without being asked.
    const bool asksForSpecials = !(context.physical.isNvidia() && onlyAddsAndMultiplies(*source.ir));
    if (asksForSpecials && context.preservesSpecials(32)) {
        text += preservingSpecials(32);
    }
    if (asksForSpecials && context.preservesSpecials(64) && shader.usesFloat64) {
        text += preservingSpecials(64);
    }
    return compileGlsl(source.name, text);
}

Pipeline::Pipeline(SharedContext context, const KernelSource& source, const Binary& binary)
    : context_(std::move(context)), shader_(checkedInterface(*context_, source)),
      setLayout_(createSetLayout(*context_, shader_)),
      layout_(createLayout(*context_, setLayout_.get(), shader_.pushBytes)) {
    const Owned<VkShaderModule> code = createModule(*context_, source.name, binary);
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = code.get(),
                  .pName = "main"},
        .layout = layout_.get()};
    VkPipeline pipeline = VK_NULL_HANDLE;
    const VkResult result = context_->api.createComputePipelines(context_->device(), VK_NULL_HANDLE, 1, &info,
                                                                 nullptr, &pipeline);

    // Vulkan has no result for a kernel that needs too many registers, so drivers return one of these.
    if (result == VK_ERROR_UNKNOWN || result == VK_ERROR_INITIALIZATION_FAILED ||
        result == VK_ERROR_INVALID_SHADER_NV) {
        throw KernelRejected(fmt::format("the Vulkan driver refused the kernel {}, with {} threads and {} "
                                         "bytes of shared memory (error {})",
                                         source.name, source.threads, source.sharedBytes,
                                         static_cast<int>(result)));
    }
    check(result, "make a pipeline");
    handle_ = {*context_, pipeline, context_->api.destroyPipeline};
}

} // namespace gpuconv::backend::vulkan
