#include "runtime/executable.hpp"

#include "ir/printer.hpp"

#include <future>
#include <memory_resource>

namespace gpuconv::runtime {

using fusion::Slot;

static_assert(fusion::mostArguments <= backend::maxBindings && fusion::mostNumbers <= backend::maxScalars);

Executable::Executable(std::shared_ptr<OpenDevice> device, const fusion::Program& program, Dialect dialect)
    : device_(std::move(device)) {
    const auto compile = [&](const fusion::Launch& launch) {
        const ir::Kernel& kernel = *launch.kernel;
        const backend::KernelSource source{kernel.name, ir::print(kernel, dialect), kernel.threads,
                                           kernel.sharedBytes(), launch.kernel};
        return Step{device_->kernels.get(source), launch.groups, launch.arguments, launch.numbers};
    };

    std::vector<std::future<Step>> compiles;
    compiles.reserve(program.launches.size());
    for (const fusion::Launch& launch : program.launches) {
        compiles.push_back(std::async(std::launch::async, compile, std::cref(launch)));
    }
    for (std::future<Step>& step : compiles) {
        steps_.push_back(step.get());
    }
    uploadTwiddles(program.twiddles, program.type);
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

void Executable::enqueue(backend::Queue& queue, Bindings bound, std::span<const std::int64_t> numbers) const {
    const backend::Binding table{twiddles_.get()};
    bound[Slot::Twiddles] = {&table, 1};

    std::size_t bindingCount = 0;
    std::size_t scalarCount = 0;
    for (const Step& step : steps_) {
        bindingCount += step.arguments.size();
        scalarCount += step.numbers.size();
    }

    // The lists stay off the heap, unless a plan has dozens of launches.
    std::array<std::byte, 4096> room;
    std::pmr::monotonic_buffer_resource arena(room.data(), room.size());
    std::pmr::vector<backend::Binding> bindings(&arena);
    std::pmr::vector<backend::Launch> launches(&arena);
    std::pmr::vector<std::int64_t> scalars(&arena);
    bindings.reserve(bindingCount); // The launches point into these two.
    scalars.reserve(scalarCount);
    launches.reserve(steps_.size());
    for (const Step& step : steps_) {
        for (const auto& [slot, part, byteOffset] : step.arguments) {
            bindings.push_back(bound[slot][part].movedBy(byteOffset));
        }
        for (const int number : step.numbers) {
            scalars.push_back(numbers[number]);
        }
        launches.push_back({step.kernel.get(), step.groups.forItems(numbers.front()),
                            std::span(bindings).last(step.arguments.size()),
                            std::span(scalars).last(step.numbers.size())});
    }
    queue.enqueue(launches);
}

} // namespace gpuconv::runtime
