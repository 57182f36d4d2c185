#pragma once

#include "fusion/plan.hpp"
#include "runtime/open_device.hpp"

#include <array>
#include <mutex>

namespace gpuconv::runtime {

/// A plan's kernels, tables and memory on a device.
class Executable {
public:
    /// Compiles the kernels in parallel. Throws `LimitExceeded` first if the memory cannot fit.
    Executable(std::shared_ptr<OpenDevice> device, const fusion::Plan& plan, const Target& target);

    /// Both only enqueue.
    void prepare(backend::Binding taps);
    void apply(backend::Binding input, backend::Binding output);

private:
    /// Launches, with room for their bindings.
    struct Sequence {
        std::vector<std::shared_ptr<const backend::Kernel>> kernels;
        std::vector<fusion::Slot> slots;
        std::vector<backend::Binding> bindings;
        std::vector<backend::Launch> launches;
    };

    void load(const fusion::Program& program, Dialect dialect);
    void allocate(fusion::Slot slot, std::int64_t bytes);
    void uploadTwiddles(const fft::TwiddleTable& table, Type type);
    void enqueue(Sequence& sequence);

    backend::Binding& bound(fusion::Slot slot) { return bound_[static_cast<int>(slot)]; }

    std::shared_ptr<OpenDevice> device_;
    std::vector<std::unique_ptr<backend::Memory>> memory_;

    std::mutex mutex_;
    std::array<backend::Binding, fusion::slotCount> bound_;
    Sequence prepare_;
    Sequence apply_;
};

} // namespace gpuconv::runtime
