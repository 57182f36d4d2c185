#pragma once

#include "fusion/codegen/program.hpp"
#include "runtime/handles.hpp"
#include "runtime/stream_order.hpp"

#include <array>
#include <optional>

namespace gpuconv::runtime {

/// What one run of a program works on.
struct Operands {
    std::span<const backend::Binding> inputs; ///< For a program that prepares a kernel, its taps.
    std::span<const backend::Binding> outputs;
    backend::Binding spectrum;
    std::optional<View> workspace; ///< The default is the program's own.
    std::span<const backend::Binding> arrays;

    /// How many items of the batch the run takes, at least 1; then the words of the parameters.
    std::array<std::int64_t, fusion::mostNumbers> numbers{1};

    /// Set if this program was the last to use the given `workspace`. A relay leaves its counters at 0, so no
    /// launch need clear them.
    bool reusesWorkspace = false;
};

/// A program on a device: its kernels, its constant tables, and perhaps a workspace. All work of the library
/// reaches a queue through this class.
class CompiledProgram {
public:
    /// Compiles the kernels in parallel, and waits while any chirps are prepared. Throws `KernelRejected` if
    /// the driver finds a kernel too large, and `Unsupported` if one needs a type that the device lacks.
    CompiledProgram(Device device, const fusion::Program& program);

    std::int64_t workspaceBytes() const { return workspaceBytes_; }

    /// Gives the program a workspace of its own, if it needs one and has none yet.
    void allocateWorkspace();

    /// Enqueues the launches. Runs in the program's own workspace go one after the other, on any streams.
    void run(backend::Queue& queue, const Operands& operands) const;

    /// Runs in the workspace of `lender`, in turn with that program's runs, if it has one that is large
    /// enough. If not, the first such call allocates one, so the caller must not make two calls at once.
    void runBorrowing(const CompiledProgram* lender, backend::Queue& queue, Operands operands);

private:
    struct Step {
        std::shared_ptr<const backend::Kernel> kernel;
        fusion::Launch launch; ///< Without its IR.
    };

    void compile(const fusion::Program& program);
    void uploadTwiddles(const fft::TwiddleTable& table, Type type);
    void prepareChirps(const fusion::Program& program);

    /// Calls `visit(step, firstItem, itemsEnd)` for each launch of a run.
    template <class Visit>
    void forEachLaunch(const Operands& operands, const Visit& visit) const;

    backend::Binding bindingFor(const fusion::Argument& argument, const Operands& operands) const;
    void enqueue(backend::Queue& queue, const Operands& operands) const;

    Device device_;
    std::vector<Step> steps_;
    std::optional<Step> clearing_;
    std::unique_ptr<backend::Memory> twiddles_;
    std::optional<View> chirps_;

    std::int64_t workspaceBytes_;
    std::int64_t countersOffset_; ///< The workspace before this holds nothing between runs, and may be lent.
    std::optional<View> workspace_;
    std::unique_ptr<StreamOrder> workspaceOrder_ = std::make_unique<StreamOrder>();
};

} // namespace gpuconv::runtime
