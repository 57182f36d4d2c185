#include "ir/shader_interface.hpp"

#include "ir/spelling.hpp"
#include "support/integers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace gpuconv::ir {
namespace {

/// A device may have as few as 128 bytes of push constants, which also hold the starts of the arrays.
constexpr int mostPushedNumberBytes = 80;

const Spelling& shaderSpelling() {
    return spellingOf(Dialect::Vulkan);
}

bool hasElementsOf(const Kernel& kernel, int bytes) {
    return std::ranges::count(kernel.buffers, bytes, &Buffer::elementBytes) > 0;
}

/// The type in which a kernel reads an integer argument, or `Int32` if it never does.
Scalar typeOfArgument(const Kernel& kernel, std::int64_t number) {
    const auto found = std::ranges::find_if(kernel.code, [&](const Instruction& self) {
        return self.op == Op::Argument && self.integer == number;
    });
    return found == kernel.code.end() ? Scalar::Int32 : found->type;
}

bool isRelay(const Kernel& kernel) {
    return std::ranges::count(kernel.code, Op::Count, &Instruction::op) > 0;
}

/// The barriers that may run after a store to device memory, or that follow an `Await`. In a loop, a barrier
/// also follows the stores that stand after it in the code. The outermost blocks of a relay are its passes,
/// and a work-group runs only one of them.
std::vector<Id> barriersAfterStores(const Kernel& kernel) {
    std::vector<Id> barriers;
    std::vector<Id> earlierInLoop;
    std::vector<Op> open;
    bool hasStored = false;
    bool hasAwaited = false;
    const bool hasPasses = isRelay(kernel);
    for (Id id = 0; id < std::ssize(kernel.code); ++id) {
        const Instruction& self = kernel.code[id];
        if (kindOf(self.op) == OpKind::BlockOpening) {
            open.push_back(self.op);
        } else if (self.op == Op::End) {
            open.pop_back();
            hasStored = hasStored && !(hasPasses && open.empty());
        } else if (kindOf(self.op) == OpKind::Barrier) {
            (std::exchange(hasAwaited, false) || hasStored ? barriers : earlierInLoop).push_back(id);
        } else if (self.op == Op::Store && !kernel.buffers[self.buffer].isShared()) {
            hasStored = true;
            std::ranges::copy(std::exchange(earlierInLoop, {}), std::back_inserter(barriers));
        }
        hasAwaited = hasAwaited || self.op == Op::Await;
        if (std::ranges::count(open, Op::Loop) == 0) {
            earlierInLoop.clear();
        }
    }
    std::ranges::sort(barriers);
    return barriers;
}

/// Whether the kernel loads from an array that it may also store to.
bool loadsChangingArray(const Kernel& kernel) {
    return std::ranges::any_of(kernel.code, [&](const Instruction& self) {
        if (self.op != Op::Load && self.op != Op::Await) {
            return false;
        }
        const Buffer& buffer = kernel.buffers[self.buffer];
        return !buffer.isShared() && (buffer.written || buffer.aliased);
    });
}

/// A buffer's position in `ShaderInterface::arrays`, which leaves out the shared buffer.
std::size_t arrayNumber(const Kernel& kernel, int buffer) {
    return buffer - std::count_if(kernel.buffers.begin(), kernel.buffers.begin() + buffer,
                                  [](const Buffer& earlier) { return earlier.isShared(); });
}

std::string preamble(const ShaderInterface& shader, const Kernel& kernel) {
    std::string text = "#version 450\n";
    const auto require = [&](std::string_view extension) {
        text += fmt::format("#extension {} : require\n", extension);
    };
    require("GL_EXT_control_flow_attributes");
    if (kernel.subgroupSize > 0) {
        require("GL_KHR_shader_subgroup_basic");
    }
    if (isRelay(kernel) || !shader.fencedBarriers.empty()) {
        require("GL_KHR_memory_scope_semantics");
    }
    if (shader.usesInt64) {
        require("GL_EXT_shader_explicit_arithmetic_types_int64");
    }
    if (shader.uses16BitStorage) {
        require("GL_EXT_shader_16bit_storage");
    }
    if (shader.uses8BitStorage) {
        require("GL_EXT_shader_8bit_storage");
    }
    if (shader.usesAddresses) {
        require("GL_EXT_buffer_reference2");
    }
    return text + fmt::format("\n// {}\nlayout(local_size_x = {}) in;\n\n", kernel.name, kernel.threads);
}

/// An array with vectors is declared twice, so if it changes, neither declaration can be `restrict`.
std::string qualifiersOf(const ShaderInterface& shader, const Buffer& buffer, bool hasVectors) {
    const bool mayChange = buffer.written || buffer.aliased;
    return fmt::format("{}{}{}", buffer.aliased || (hasVectors && mayChange) ? "" : shaderSpelling().restrict,
                       mayChange ? "" : "readonly ",
                       mayChange && !shader.fencedBarriers.empty() ? "coherent " : "");
}

/// Whether a buffer may not fit in a descriptor, which can begin up to an alignment before the buffer.
bool exceeds(const Buffer& buffer, std::int64_t descriptorBytes) {
    return buffer.spanBytes + ShaderInterface::widestAlignment > descriptorBytes;
}

} // namespace

ShaderInterface::ShaderInterface(const Kernel& kernel, std::int64_t descriptorBytes)
    : usesFloat64(kernel.uses(Scalar::Float64)), uses16BitStorage(hasElementsOf(kernel, 2)),
      uses8BitStorage(hasElementsOf(kernel, 1)),
      fencedBarriers(loadsChangingArray(kernel) ? barriersAfterStores(kernel) : std::vector<Id>()) {
    const auto count = std::ranges::count(kernel.buffers, false, &Buffer::isShared);
    pushBytes = startsAt + static_cast<int>(roundUp(count, 4));
    const auto append = [](int& bytes, Scalar type) {
        bytes = static_cast<int>(roundUp(bytes, bytesOf(type))) + bytesOf(type);
        return bytes - bytesOf(type);
    };

    for (const Buffer& buffer : kernel.buffers) {
        if (!buffer.isShared()) {
            const bool isAddressed = exceeds(buffer, descriptorBytes);
            arrays.push_back({buffer.elementBytes(), isAddressed ? append(pushBytes, Scalar::Int64) : 0});
            usesAddresses |= isAddressed;
            descriptors += isAddressed ? 0 : 1;
        }
    }
    for (std::int64_t number = 0; number < std::ssize(kernel.arguments); ++number) {
        const Scalar type = typeOfArgument(kernel, number);
        numbers.push_back({type, append(numberBytes, type)});
    }
    if (numberBytes > mostPushedNumberBytes) {
        ++descriptors;
    } else {
        numberBytes = 0;
        for (Number& number : numbers) {
            number.at = append(pushBytes, number.type);
        }
    }
    usesInt64 = usesAddresses || kernel.uses(Scalar::Int64);
}

// Names take a suffix or a prefix because GLSL reserves many, "input" and "output" among them.
std::string ShaderInterface::head(const Kernel& kernel) const {
    std::string globals;
    std::string members = "    int firstGroup;\n    int zero;\n";
    std::string locals;
    if (!arrays.empty()) {
        members += fmt::format("    uint starts[{}];\n", ceilDivide(std::ssize(arrays), 4));
    }

    std::size_t number = 0;
    for (const Buffer& buffer : kernel.buffers) {
        const std::string type = shaderSpelling().typeOf(buffer);
        if (buffer.isShared()) {
            globals += fmt::format("shared {} {}[{}];\n", type, buffer.name, buffer.sharedLength);
            continue;
        }
        // Kernels are cached by their text, so two that some device would bind differently must differ in it.
        if (exceeds(buffer, narrowestDescriptor)) {
            globals += fmt::format("// The next array spans {} bytes.\n", buffer.spanBytes);
        }
        const int width = kernel.vectorWidthOf(static_cast<int>(&buffer - kernel.buffers.data()));
        const std::string qualifiers = qualifiersOf(*this, buffer, width > 0);
        const std::string vector = width > 0 ? shaderSpelling().typeOf(buffer.scalar, width) : "";
        if (arrays[number].isAddressed()) {
            constexpr std::string_view reference =
                "layout(buffer_reference, buffer_reference_align = {}) {}buffer {}{} {{ {} value; }};\n";
            globals +=
                fmt::format(reference, buffer.elementBytes(), qualifiers, buffer.name, "Element", type);
            if (width > 0) {
                globals += fmt::format(reference, width * bytesOf(buffer.scalar), qualifiers, buffer.name,
                                       "Vector", vector);
            }
            members += fmt::format("    {0}Element {0}Address;\n", buffer.name);
        } else {
            constexpr std::string_view block =
                "layout(binding = {0}, std430) {1}buffer {2}{3}Block {{ {4} {2}{3}Array[]; }};\n";
            globals += fmt::format(block, number, qualifiers, buffer.name, "", type);
            if (width > 0) {
                globals += fmt::format(block, number, qualifiers, buffer.name, "Vector", vector);
            }
            locals += fmt::format("    const int {}Start = int(bitfieldExtract(call.starts[{}], {}, 8));\n",
                                  buffer.name, number / 4, number % 4 * 8);
        }
        ++number;
    }
    std::string values;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        values +=
            fmt::format("    {} {}Value;\n", shaderSpelling().typeOf(numbers[i].type), kernel.arguments[i]);
    }
    if (numberBytes > 0) {
        globals +=
            fmt::format("layout(binding = {}, std430) restrict readonly buffer Numbers {{\n{}}} numbers;\n",
                        number, values);
    } else {
        members += values;
    }

    return fmt::format("{}{}\nlayout(push_constant) uniform Call {{\n{}}} call;\n\nvoid main()\n{{\n{}",
                       preamble(*this, kernel), globals, members, locals);
}

std::string ShaderInterface::element(const Kernel& kernel, const Instruction& access,
                                     std::string_view index) const {
    const Buffer& buffer = kernel.buffers[access.buffer];
    const bool isVector = access.integer > 0;
    if (isAddressed(kernel, access.buffer)) {
        return fmt::format("{}(call.{}Address + {}).value", isVector ? buffer.name + "Vector" : "",
                           buffer.name, index);
    }
    const bool isLong = kernel.code[access.operands[0]].type == Scalar::Int64;
    const std::string narrow = isLong ? fmt::format("int({})", index) : std::string(index);
    if (isVector) {
        return fmt::format("{0}VectorArray[uint({0}Start + {1}) / {2}u]", buffer.name, narrow,
                           access.integer * bytesOf(access.type) / buffer.elementBytes());
    }
    return buffer.isShared() ? fmt::format("{}[{}]", buffer.name, narrow)
                             : fmt::format("{0}Array[{0}Start + {1}]", buffer.name, narrow);
}

bool ShaderInterface::isAddressed(const Kernel& kernel, int buffer) const {
    return !kernel.buffers[buffer].isShared() && arrays[arrayNumber(kernel, buffer)].isAddressed();
}

std::string ShaderInterface::misalignment(const Kernel& kernel, int buffer) const {
    const Buffer& array = kernel.buffers[buffer];
    return isAddressed(kernel, buffer)
               ? fmt::format("int(uint64_t(call.{}Address) / {} % 16)", array.name, array.elementBytes())
               : fmt::format("({}Start & 15)", array.name);
}

} // namespace gpuconv::ir
