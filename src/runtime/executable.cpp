#include "runtime/executable.hpp"

#include "ir/printer.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <future>

namespace gpuconv::runtime {

using fusion::Slot;

Executable::Executable(std::shared_ptr<OpenDevice> device, const fusion::Plan& plan, const Target& target)
    : device_(std::move(device)) {
    const DeviceLimits& limits = target.limits;
    if (plan.spectrumBytes + plan.workspaceBytes > limits.memoryBytes ||
        std::max(plan.spectrumBytes, plan.workspaceBytes) > limits.allocationBytes) {
        fail(ErrorCode::LimitExceeded,
             "the plan needs {} bytes for the kernel's spectrum and {} of workspace; the device has {}, and "
             "at most "
             "{} in one buffer",
             plan.spectrumBytes, plan.workspaceBytes, limits.memoryBytes, limits.allocationBytes);
    }
    allocate(Slot::Spectrum, plan.spectrumBytes);
    allocate(Slot::Workspace, plan.workspaceBytes);

    const fusion::Program program(plan);
    load(program, target.dialect);
    uploadTwiddles(program.twiddles, plan.problem.workingType());
}

void Executable::load(const fusion::Program& program, Dialect dialect) {
    const auto compile = [&](const fusion::Launch& launch) {
        const ir::Kernel& kernel = *launch.kernel;
        return device_->kernels.get(
            {kernel.name, ir::print(kernel, dialect), kernel.threads, kernel.sharedBytes(), launch.kernel});
    };
    const std::array chains{std::pair(&program.prepare, &prepare_), std::pair(&program.apply, &apply_)};

    std::vector<std::future<std::shared_ptr<const backend::Kernel>>> compiles;
    for (const auto& [launches, sequence] : chains) {
        for (const fusion::Launch& launch : *launches) {
            compiles.push_back(std::async(std::launch::async, compile, std::cref(launch)));
            sequence->slots.insert(sequence->slots.end(), launch.arguments.begin(), launch.arguments.end());
        }
    }

    auto compiled = compiles.begin();
    for (const auto& [launches, sequence] : chains) {
        sequence->bindings.resize(sequence->slots.size());
        std::span<const backend::Binding> unused = sequence->bindings;
        for (const fusion::Launch& launch : *launches) {
            sequence->kernels.push_back((compiled++)->get());
            sequence->launches.push_back(
                {sequence->kernels.back().get(), launch.groups, unused.first(launch.arguments.size())});
            unused = unused.subspan(launch.arguments.size());
        }
    }
}

void Executable::allocate(Slot slot, std::int64_t bytes) {
    if (bytes > 0) {
        bound(slot) = {memory_.emplace_back(device_->backend->allocate(bytes)).get(), 0};
    }
}

void Executable::uploadTwiddles(const fft::TwiddleTable& table, Type type) {
    const std::vector<std::complex<double>>& wide = table.entries();
    const std::vector<std::complex<float>> narrow(wide.begin(), wide.end());
    const auto bytes = isDouble(type) ? std::as_bytes(std::span(wide)) : std::as_bytes(std::span(narrow));
    if (!bytes.empty()) {
        allocate(Slot::Twiddles, std::ssize(bytes));
        device_->backend->upload(bytes, bound(Slot::Twiddles));
    }
}

void Executable::enqueue(Sequence& sequence) {
    std::ranges::transform(sequence.slots, sequence.bindings.begin(), [&](Slot slot) { return bound(slot); });
    device_->backend->enqueue(sequence.launches);
}

void Executable::prepare(backend::Binding taps) {
    const std::scoped_lock lock(mutex_);
    bound(Slot::Kernel) = taps;
    enqueue(prepare_);
}

void Executable::apply(backend::Binding input, backend::Binding output) {
    const std::scoped_lock lock(mutex_);
    bound(Slot::Input) = input;
    bound(Slot::Output) = output;
    enqueue(apply_);
}

} // namespace gpuconv::runtime
