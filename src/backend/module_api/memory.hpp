#pragma once

#include "backend/module_api/context.hpp"

namespace gpuconv::backend::module_api {

/// Device memory that gpuconv has allocated. The destructor waits for the work on all streams, including the
/// caller's.
class Allocation {
public:
    Allocation(std::shared_ptr<const Context> context, std::int64_t bytes);

    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation();

    Address address() const { return address_; }

private:
    std::shared_ptr<const Context> context_;
    Address address_;
};

/// The device memory that starts at an address. It either borrows the caller's memory, or holds an
/// `Allocation`, which captured graphs may keep alive too.
class Pointer final : public Memory {
public:
    explicit Pointer(Address address) : address_(address) {}
    explicit Pointer(std::shared_ptr<const Allocation> owner)
        : address_(owner->address()), owner_(std::move(owner)) {}

    /// The allocation, or null if the memory is the caller's.
    const std::shared_ptr<const Allocation>& owner() const { return owner_; }

    std::uint64_t space() const override { return 1; }
    std::uint64_t address() const override { return address_; }

private:
    Address address_;
    std::shared_ptr<const Allocation> owner_;
};

/// Allocates page-locked host memory.
std::shared_ptr<std::byte> pinnedMemory(const std::shared_ptr<const Context>& context, std::int64_t bytes);

inline Address addressOf(const Binding& binding) {
    return binding.memory->address() + static_cast<Address>(binding.byteOffset);
}

inline void* pointerTo(Address address) {
    return reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr)
}

} // namespace gpuconv::backend::module_api
