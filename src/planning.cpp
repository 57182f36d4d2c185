#include "planning.hpp"

#include "fusion/pieces.hpp"
#include "fusion/taps_plan.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace gpuconv {
namespace {

using detail::Access;
using fusion::Problem;

/// Larger pieces are no faster, and each is copied once more on the host.
constexpr std::int64_t amplePieceBytes = 256 << 20;

/// Buffers that are on the device together.
struct Footprint {
    std::int64_t total = 0;
    std::int64_t largest = 0;

    Footprint with(std::int64_t bytes) const { return {total + bytes, std::max(largest, bytes)}; }
    Footprint with(const PlanInfo& info) const {
        return with(info.kernelBytes()).with(info.workspaceBytes());
    }

    /// The driver needs some of the memory itself.
    bool fits(const DeviceLimits& limits) const {
        const std::int64_t reserved = std::min<std::int64_t>(limits.memoryBytes / 16, 1 << 30);
        return total <= limits.memoryBytes - reserved && largest <= limits.allocationBytes;
    }
};

Footprint arraysOf(const Problem& piece) {
    Footprint arrays;
    for (const fusion::Array array : {fusion::inputArray, fusion::kernelArray, fusion::outputArray}) {
        arrays = arrays.with(elementsOf(piece, array) * sizeOf((piece.*array.operand).type));
    }
    return arrays;
}

Footprint footprintOf(const ArrayLayout& layout) {
    return {layout.spanBytes() * layout.parts, layout.spanBytes()};
}

/// The plan, if it fits beside some arrays. A problem far too large is not even planned.
std::optional<PlanInfo> planBeside(Footprint& used, const fusion::Job& job, const Target& target) {
    if (!used.fits(target.limits)) {
        return std::nullopt;
    }
    PlanInfo info = makePlan(job, target);
    used = used.with(info).with(Access::state(info).pipeline.chirpMemory.bytes);
    if (info.kernelBytes() > 0) {
        const fusion::TapsPlan taps = tapsPlanOf(info);
        used = used.with(taps.workspaceBytes > info.workspaceBytes() ? taps.workspaceBytes : 0);
    }
    return used.fits(target.limits) ? std::optional(std::move(info)) : std::nullopt;
}

bool usesDouble(const fusion::Job& job) {
    bool found = isDouble(job.problem.type);
    for (const fusion::Function* function : job.problem.functions()) {
        function->forEachNode(
            [&](const fusion::Node& node) { found = found || node.kind == fusion::Node::Kind::Double; });
        found = found || std::ranges::any_of(function->writes, [](const fusion::Write& write) {
                    return isDouble(write.memory.type);
                });
    }
    return found;
}

PlanInfo planInPieces(const Problem& whole, const Target& target) {
    for (Problem piece = fusion::densePiece(whole);;) {
        Footprint used = arraysOf(piece);
        const std::optional<fusion::Cut> cut = fusion::cutInHalf(piece);
        if (!cut || !cut->isCheap || used.total <= amplePieceBytes) {
            if (const std::optional<PlanInfo> info = planBeside(used, {piece}, target)) {
                Access::InfoState state = Access::state(*info);
                state.pieces = fusion::countPieces(whole, piece);
                state.piece = std::move(piece);
                return Access::planInfo(std::make_shared<Access::InfoState>(std::move(state)));
            }
        }
        if (!cut) {
            fail(ErrorCode::LimitExceeded,
                 "the smallest piece of this convolution needs at least {} bytes, {} of them in one buffer; "
                 "the "
                 "device has {}, and at most {} in one buffer",
                 used.total, used.largest, target.limits.memoryBytes, target.limits.allocationBytes);
        }
        piece = cut->half;
    }
}

} // namespace

fusion::TapsPlan tapsPlanOf(const PlanInfo& info) {
    const Access::InfoState& state = Access::state(info);
    return {state.problem, planOf(info), fusion::TapsPlan::Direction::Prepare, state.target};
}

PlanInfo makePlan(const fusion::Job& job, const Target& target, const fusion::Plan* owner) {
    if (usesDouble(job) && !target.limits.float64) {
        fail(ErrorCode::Unsupported,
             "the plan needs double arithmetic (fp64), which the device lacks; use float types");
    }
    return Access::planInfo(
        std::make_shared<Access::InfoState>(Access::InfoState{{job, target, owner}, target, job.problem}));
}

PlanInfo planWithinMemory(const CheckedSpec& spec, const Target& target) {
    // The taps need not stay on the device once they are transformed.
    const Footprint input = footprintOf(spec.applied);
    const Footprint output = spec.job.problem.inPlace ? Footprint() : footprintOf(spec.output);
    const Footprint taps = footprintOf(spec.prepared);
    Footprint used{std::max(input.total + output.total, taps.total),
                   std::max({input.largest, output.largest, taps.largest})};

    if (const std::optional<PlanInfo> whole = planBeside(used, spec.job, target)) {
        return *whole;
    }
    if (!fusion::canCut(spec.job.problem)) {
        fail(ErrorCode::LimitExceeded,
             "the plan needs at least {} bytes, {} of them in one buffer; the device has {}, and at most {} "
             "in one buffer. Plan a smaller batch: transforms, operations and planar arrays are not cut into "
             "pieces",
             used.total, used.largest, target.limits.memoryBytes, target.limits.allocationBytes);
    }
    return planInPieces(simplified(spec.job.problem), target);
}

} // namespace gpuconv
