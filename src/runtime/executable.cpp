#include "runtime/executable.hpp"

#include "ir/printer.hpp"

#include <future>
#include <memory_resource>

namespace gpuconv::runtime {

using fusion::Slot;

Executable::Executable(std::shared_ptr<OpenDevice> device, const fusion::Plan& plan, Dialect dialect)
    : device_(std::move(device)), spectrum_(device_->backend->allocate(plan.spectrumBytes)) {
    const fusion::Program program(plan);
    load(program, dialect);
    uploadTwiddles(program.twiddles, plan.problem.workingType());
}

void Executable::load(const fusion::Program& program, Dialect dialect) {
    const auto compile = [&](const fusion::Launch& launch) {
        const ir::Kernel& kernel = *launch.kernel;
        const backend::KernelSource source{kernel.name, ir::print(kernel, dialect), kernel.threads,
                                           kernel.sharedBytes(), launch.kernel};
        return Step{device_->kernels.get(source), launch.groups, launch.arguments, !kernel.arguments.empty()};
    };

    std::vector<std::future<Step>> compiles;
    for (const auto* launches : {&program.prepare, &program.apply}) {
        for (const fusion::Launch& launch : *launches) {
            compiles.push_back(std::async(std::launch::async, compile, std::cref(launch)));
        }
    }
    for (std::future<Step>& step : compiles) {
        (prepare_.size() < program.prepare.size() ? prepare_ : apply_).push_back(step.get());
    }
}

void Executable::uploadTwiddles(const fft::TwiddleTable& table, Type type) {
    const std::vector<std::complex<double>>& wide = table.entries();
    const std::vector<std::complex<float>> narrow(wide.begin(), wide.end());
    const auto bytes = isDouble(type) ? std::as_bytes(std::span(wide)) : std::as_bytes(std::span(narrow));
    if (!bytes.empty()) {
        twiddles_ = device_->backend->allocate(std::ssize(bytes));
        device_->backend->queue().upload(bytes, {twiddles_.get()});
    }
}

void Executable::enqueue(backend::Queue& queue, const std::vector<Step>& steps, Bindings bound,
                         std::int64_t items) const {
    bound[Slot::Spectrum] = {spectrum_.get()};
    bound[Slot::Twiddles] = {twiddles_.get()};

    std::size_t bindingCount = 0;
    for (const Step& step : steps) {
        bindingCount += step.slots.size();
    }

    // The lists stay off the heap, unless a plan has dozens of launches.
    std::array<std::byte, 4096> room;
    std::pmr::monotonic_buffer_resource arena(room.data(), room.size());
    std::pmr::vector<backend::Binding> bindings(&arena);
    std::pmr::vector<backend::Launch> launches(&arena);
    bindings.reserve(bindingCount); // The launches point into it.
    launches.reserve(steps.size());
    for (const Step& step : steps) {
        for (const Slot slot : step.slots) {
            bindings.push_back(bound[slot]);
        }
        launches.push_back({step.kernel.get(), step.groups.forItems(items),
                            std::span(bindings).last(step.slots.size()),
                            std::span(&items, step.takesItems ? 1 : 0)});
    }
    queue.enqueue(launches);
}

void Executable::prepare(backend::Queue& queue, backend::Binding taps) const {
    Bindings bound;
    bound[Slot::Kernel] = taps;
    enqueue(queue, prepare_, bound, 1);
}

void Executable::apply(backend::Queue& queue, const Operands& operands) const {
    Bindings bound;
    bound[Slot::Input] = operands.input;
    bound[Slot::Output] = operands.output;
    bound[Slot::Workspace] = operands.workspace;
    enqueue(queue, apply_, bound, operands.items);
}

} // namespace gpuconv::runtime
