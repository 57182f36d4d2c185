#pragma once

#include "fusion/plan.hpp"
#include "runtime/open_device.hpp"

#include <array>

namespace gpuconv::runtime {

/// The memory of one `apply`.
struct Operands {
    backend::Binding input;
    backend::Binding output;
    backend::Binding workspace;
    std::int64_t items = 1; ///< How many of the batch it takes; at least 1.
};

/// A plan's kernels, its tables and the kernel's spectrum, on a device.
class Executable {
public:
    /// Compiles the kernels in parallel. Throws `KernelRejected` if the driver finds one too large.
    Executable(std::shared_ptr<OpenDevice> device, const fusion::Plan& plan, Dialect dialect);

    /// Both only enqueue.
    void prepare(backend::Queue& queue, backend::Binding taps) const;
    void apply(backend::Queue& queue, const Operands& operands) const;

private:
    struct Step {
        std::shared_ptr<const backend::Kernel> kernel;
        fusion::GroupCount groups;
        std::vector<fusion::Slot> slots;
        bool takesItems;
    };

    /// What each slot is bound to.
    struct Bindings {
        backend::Binding& operator[](fusion::Slot slot) { return all[static_cast<int>(slot)]; }

        std::array<backend::Binding, fusion::slotCount> all;
    };

    void load(const fusion::Program& program, Dialect dialect);
    void uploadTwiddles(const fft::TwiddleTable& table, Type type);
    void enqueue(backend::Queue& queue, const std::vector<Step>& steps, Bindings bound,
                 std::int64_t items) const;

    std::shared_ptr<OpenDevice> device_;
    std::unique_ptr<backend::Memory> spectrum_;
    std::unique_ptr<backend::Memory> twiddles_;
    std::vector<Step> prepare_;
    std::vector<Step> apply_;
};

} // namespace gpuconv::runtime
