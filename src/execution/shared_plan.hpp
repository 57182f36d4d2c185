#pragma once

#include "execution/compiled_job.hpp"
#include "execution/view_checks.hpp"
#include "runtime/scratch.hpp"

namespace gpuconv {

/// A plan that holds no taps and no workspace, so that any threads, streams and graphs can use it at once.
/// Each call brings its taps, and the memory to work in.
class SharedPlan {
public:
    /// Where the input and the output of its calls are.
    enum class Arrays { OnDevice, OnHost };

    /// `spec` is the recipe's, or with `adjointOf` the adjoint of that spec.
    SharedPlan(Device device, const Recipe& recipe, CheckedSpec checked, Arrays arrays,
               const CheckedSpec* adjointOf = nullptr);

    const CheckedSpec& spec() const { return spec_; }
    const std::shared_ptr<const JobPlan>& plan() const { return job_.plan; }
    std::int64_t heldBytes() const;

    /// The memory that calls on device arrays work in.
    struct Rooms {
        std::optional<View> spectrum;
        std::optional<View> workspace;
    };

    std::int64_t spectrumBytes() const { return job_.prepare ? job_.plan->pipeline.filterBytes() : 0; }
    std::int64_t workspaceBytes() const { return job_.workspaceBytes(); }

    /// Transforms dense taps on the device into `rooms.spectrum`, for calls that bring none.
    void prepare(const ConstView& taps, backend::Queue& queue, const Rooms& rooms) const;

    /// Checks and runs one call. It takes `rooms` from `scratch`, unless they are given.
    void run(std::span<const ConstView> taps, std::span<const ConstView> inputs,
             std::span<const ConstView> outputs, const ApplyOptions& options, const CallShape& shape,
             runtime::Scratch& scratch, std::optional<Rooms> rooms = {}) const;

private:
    void transform(std::span<const backend::Binding> taps, const fusion::CallNumbers& numbers,
                   backend::Queue& queue, const Rooms& rooms) const;
    void prepare(std::span<const ConstView> taps, const ArrayLayout& layout, const CheckedCall& call,
                 backend::Queue& queue, runtime::Scratch& scratch, const Rooms& rooms) const;

    Device device_;
    CheckedSpec spec_;
    CompiledJob job_;
};

} // namespace gpuconv
