#pragma once

#include "signal/ready_tool.hpp"

namespace gpuconv::signal {

/// The arrays of a call of a tool. Those in host memory may have strides of their own.
struct ToolArguments {
    std::vector<ConstView> inputs;
    Strides inputStrides; ///< Along the four axes of a `ToolArray`.
    View output;
};

/// How a tool's host arrays go through the device: so many signals and steps at a time.
class ToolPieces {
public:
    /// One piece, which runs on `ready`. Its arrays may also be on the device.
    ToolPieces(std::shared_ptr<const Tool> tool, ReadyTool ready);

    /// Pieces that fit on the device, and are small enough for copies and work to overlap. Their engine comes
    /// from the plan cache. Throws `LimitExceeded` if not even the smallest fits.
    ToolPieces(const Device& device, std::shared_ptr<const Tool> tool, Planning planning);

    const ReadyTool& ready() const { return ready_; }

    /// Returns when the output is complete.
    void run(const ToolArguments& arguments, const ApplyOptions& options, runtime::Scratch& scratch) const;

private:
    class Run;

    bool halve(std::int64_t leastSteps);
    Tool::Cut cutAt(std::int64_t first) const;
    bool tryToPlan(const Device& device, Planning planning);

    std::shared_ptr<const Tool> tool_;
    std::int64_t outer_;
    std::int64_t inner_;
    std::int64_t steps_;
    std::int64_t inputElements_; ///< Those of the largest piece.
    std::int64_t outputElements_;
    int slots_ = 1;
    ReadyTool ready_;
};

} // namespace gpuconv::signal
