#pragma once

#include "ir/kernel.hpp"

#include <string>
#include <string_view>

namespace gpuconv::ir {

/// The bounds on a Vulkan device's `maxStorageBufferRange`.
inline constexpr std::int64_t narrowestDescriptor = std::int64_t{1} << 27;
inline constexpr std::int64_t widestDescriptor = std::int64_t{1} << 32;

/// How a GLSL kernel takes its arguments and which optional features it uses. The printer declares it, and
/// the Vulkan back end fills it in. Positions are bytes into the push constants.
struct ShaderInterface {
    /// A grid may take several dispatches. This `int` is the number of a dispatch's first work-group.
    static constexpr int firstGroupAt = 0;

    /// A descriptor starts at a multiple of the device's alignment, which is at most 256 bytes. So one byte
    /// for each array counts the elements from there to the array. They are packed into `uint`s from here on,
    /// low byte first, after an `int` that is always 0.
    static constexpr int startsAt = 8;
    static constexpr int widestAlignment = 256;

    /// Its binding number is its position in `arrays`.
    struct Array {
        int elementBytes = 0;
        int addressAt = 0; ///< Not 0 if it is too long for a descriptor, and passed by address.

        bool isAddressed() const { return addressAt != 0; }
    };

    struct Number {
        Scalar type = Scalar::Int32;
        int at = 0;
    };

    /// `descriptorBytes` is the device's `maxStorageBufferRange`.
    ShaderInterface(const Kernel& kernel, std::int64_t descriptorBytes);

    /// The kernel's text before its first instruction.
    std::string head(const Kernel& kernel) const;

    /// An element of one of the kernel's buffers. The index's text binds at least as tightly as a sum.
    std::string element(const Kernel& kernel, int buffer, std::string_view index, Scalar indexType) const;

    std::vector<Array> arrays;   ///< The kernel's buffers, without the shared one.
    std::vector<Number> numbers; ///< The kernel's arguments.
    int descriptors = 0;         ///< The arrays that are not passed by address.
    int pushBytes = 0;

    bool usesAddresses = false;
    bool usesInt64 = false;
    bool usesFloat64 = false;
    bool uses16BitStorage = false;
    bool uses8BitStorage = false;

    /// Whether a barrier follows a store to an array. Only then must barriers order more than shared memory.
    bool exchangesThroughArrays = false;
};

} // namespace gpuconv::ir
