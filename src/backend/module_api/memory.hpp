#pragma once

#include "backend/module_api/context.hpp"

namespace gpuconv::backend::module_api {

/// Device memory from an address on. It frees nothing, so it also stands for the caller's.
class Pointer : public Memory {
public:
    explicit Pointer(Address address) : address_(address) {}

    std::uint64_t space() const final { return 1; }
    std::uint64_t address() const final { return address_; }

private:
    Address address_;
};

/// Its destructor waits for the work on all streams, the caller's too.
class Allocation final : public Pointer {
public:
    Allocation(std::shared_ptr<const Context> context, std::int64_t bytes);

    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() override;

private:
    std::shared_ptr<const Context> context_;
};

std::shared_ptr<std::byte> pinnedMemory(const std::shared_ptr<const Context>& context, std::int64_t bytes);

inline Address addressOf(const Binding& binding) {
    return binding.memory->address() + static_cast<Address>(binding.byteOffset);
}

inline void* pointerTo(Address address) {
    return reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr)
}

} // namespace gpuconv::backend::module_api
