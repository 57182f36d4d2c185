#include "backend/module_api/kernel.hpp"

#include "support/fail.hpp"

#include <array>

namespace gpuconv::backend::module_api {

Module::Module(std::shared_ptr<const Context> context, Binary binary)
    : context_(std::move(context)), binary_(std::move(binary)), fence_(std::in_place, context_, 1) {
    const BlockingScope scope(*context_);
    handle_ = context_->loadModule(binary_);
}

Module::~Module() {
    fence_.reset();
    releaseIn(*context_, [this] { context_->unloadModule(handle_); });
}

FunctionHandle Module::function(const KernelSource& source) const {
    const BlockingScope scope(*context_);
    return context_->function(handle_, source);
}

ModuleKernel::ModuleKernel(std::shared_ptr<const Context> context, const KernelSource& source,
                           const Binary& binary)
    : module_(std::make_shared<Module>(std::move(context), binary)), function_(module_->function(source)),
      threads_(source.threads), sharedBytes_(static_cast<unsigned>(source.sharedBytes)) {}

void ModuleKernel::checkGrid(const Context& context, const Launch& launch) const {
    if (launch.groups * threads_ > context.threadsPerLaunch()) {
        fail(ErrorCode::LimitExceeded,
             "a launch needs {} work-groups of {} threads, but the device allows {} threads in all; split "
             "the batch",
             launch.groups, threads_, context.threadsPerLaunch());
    }
}

void ModuleKernel::launch(const Context& context, const Launch& launch, StreamHandle stream) const {
    // The driver takes the address of each argument, and copies the values before it returns.
    std::array<Address, maxBindings> addresses;
    std::array<void*, maxBindings + maxScalars> arguments{};
    std::size_t count = 0;
    for (const Binding& binding : launch.bindings) {
        addresses.at(count) = addressOf(binding);
        arguments[count] = &addresses[count];
        ++count;
    }
    for (const std::int64_t& scalar : launch.scalars) {
        arguments.at(count++) = const_cast<std::int64_t*>(&scalar);
    }

    const Geometry geometry{static_cast<unsigned>(launch.groups), threads_, sharedBytes_};
    context.check(context.launch(function_, geometry, arguments.data(), stream), "launch a kernel");
}

} // namespace gpuconv::backend::module_api
