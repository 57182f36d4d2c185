#pragma once

#include "backend/vulkan/context.hpp"

#include <bit>

namespace gpuconv::backend::vulkan {

/// A buffer with memory of its own.
class Allocation {
public:
    enum class Use { Storage, Staging };

    Allocation(SharedContext context, std::int64_t bytes, Use use);

    VkBuffer buffer() const { return buffer_.get(); }
    std::int64_t bytes() const { return bytes_; }

    /// Of staging memory, which is coherent.
    std::byte* mapped() const { return static_cast<std::byte*>(mapped_); }

private:
    SharedContext context_;
    std::int64_t bytes_;
    Owned<VkDeviceMemory> memory_;
    Owned<VkBuffer> buffer_;
    void* mapped_ = nullptr;
};

/// The bytes from `start` to `end` of a buffer.
struct BufferMemory final : Memory {
    explicit BufferMemory(std::shared_ptr<const Allocation> owned)
        : allocation(std::move(owned)), buffer(allocation->buffer()), end(allocation->bytes()) {}

    BufferMemory(VkBuffer borrowed, std::int64_t first, std::int64_t bytes)
        : buffer(borrowed), start(first), end(first + bytes) {}

    static const BufferMemory& of(const Binding& binding) {
        return *static_cast<const BufferMemory*>(binding.memory);
    }

    std::uint64_t space() const override { return std::bit_cast<std::uint64_t>(buffer); }
    std::uint64_t address() const override { return start; }

    /// Work in flight shares it. Null if the buffer is the caller's.
    std::shared_ptr<const Allocation> allocation;
    VkBuffer buffer;
    std::int64_t start = 0;
    std::int64_t end;
};

} // namespace gpuconv::backend::vulkan
