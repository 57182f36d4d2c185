#include "backend/cuda/borrow.hpp"

namespace gpuconv::backend {

namespace {

class BorrowedMemory final : public Memory {
public:
    explicit BorrowedMemory(const void* pointer) : address_(reinterpret_cast<std::uintptr_t>(pointer)) {}

    std::uint64_t space() const override { return 1; }
    std::uint64_t address() const override { return address_; }

private:
    std::uint64_t address_;
};

} // namespace

std::unique_ptr<Memory> borrowCudaMemory(const void* pointer) {
    return std::make_unique<BorrowedMemory>(pointer);
}

} // namespace gpuconv::backend
