#pragma once

#include "execution/compiled_job.hpp"
#include "execution/prepared_filter.hpp"
#include "execution/view_checks.hpp"

#include <mutex>

namespace gpuconv {

/// Whether so much of an array's span lies between its elements that a copy should skip it.
bool hasWideGaps(const ArrayLayout& layout);

/// A second plan beside one that fits on its device, for calls on host arrays that are large or have wide
/// gaps. It takes them in dense pieces, so that only their own elements move, while other pieces are worked
/// on. It shares the first plan's filter, and is compiled by the first call that it suits.
class HostPlan {
public:
    /// Gives null if no call of `whole` would gain by it. `owner` is the plan that prepared the filter, or
    /// null if there is no filter. `isAdjoint` says that `whole` is the adjoint of the recipe's spec.
    static std::unique_ptr<HostPlan> of(const Device& device, const Recipe& recipe, const CheckedSpec& whole,
                                        const PreparedFilter* owner, bool isAdjoint);

    HostPlan(Device device, CheckedSpec piece, std::shared_ptr<const JobPlan> owner)
        : device_(std::move(device)), piece_(std::move(piece)), owner_(std::move(owner)) {}

    bool suits(const CheckedCall& call) const;
    const CompiledJob& job();

private:
    Device device_;
    CheckedSpec piece_;

    std::shared_ptr<const JobPlan> owner_;
    std::mutex mutex_;
    std::optional<CompiledJob> job_;
};

} // namespace gpuconv
