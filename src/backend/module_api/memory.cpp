#include "backend/module_api/memory.hpp"

#include "backend/module_api/graph_shares.hpp"

#include <fmt/format.h>

namespace gpuconv::backend::module_api {

namespace {

Address allocate(const Context& context, std::int64_t bytes) {
    const BlockingScope scope(context);
    dropSharesOfDeadGraphs(context);
    Address address = 0;
    const Status status = context.allocate(address, static_cast<std::size_t>(bytes));
    if (status == Status::OutOfMemory) {
        std::size_t free = 0;
        std::size_t total = 0;
        context.check(context.measureMemory(free, total), "read the free memory");
        context.check(status, fmt::format("allocate {} bytes, with {} of {} free", bytes, free, total));
    }
    context.check(status, "allocate memory");
    return address;
}

} // namespace

Allocation::Allocation(std::shared_ptr<const Context> context, std::int64_t bytes)
    : context_(std::move(context)), address_(allocate(*context_, bytes)) {}

Allocation::~Allocation() {
    releaseIn(*context_, [this] {
        context_->free(address_);
        dropSharesOfDeadGraphs(*context_);
    });
}

std::shared_ptr<std::byte> pinnedMemory(const std::shared_ptr<const Context>& context, std::int64_t bytes) {
    const BlockingScope scope(*context);
    void* pointer = nullptr;
    context->check(context->allocatePinned(pointer, static_cast<std::size_t>(bytes)),
                   fmt::format("pin {} bytes of host memory", bytes));
    return {static_cast<std::byte*>(pointer),
            [context](void* pinned) { releaseIn(*context, [&] { context->freePinned(pinned); }); }};
}

} // namespace gpuconv::backend::module_api
