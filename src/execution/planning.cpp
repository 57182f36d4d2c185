#include "execution/planning.hpp"

#include "fusion/plan/taps_plan.hpp"
#include "fusion/problem/pieces.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace gpuconv {
namespace {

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
    bool fits(const DeviceLimits& limits, std::int64_t arrayBytes) const {
        const std::int64_t reserved = std::min<std::int64_t>(limits.memoryBytes / 16, 1 << 30);
        return total <= limits.memoryBytes - reserved && largest <= arrayBytes;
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
    return {layout.spanBytes() * layout.parts, layout.parts > 0 ? layout.spanBytes() : 0};
}

/// The plan, if it fits beside some arrays. A problem far too large is not even planned.
std::optional<PlanInfo> planBeside(Footprint& used, const fusion::Job& job, const Target& target,
                                   Scheduler* scheduler) {
    // A job that cannot go in pieces is planned anyway. If its kernels then need a feature, that is named.
    const std::int64_t arrayBytes =
        fusion::canCut(job.problem) ? target.arrayBytes() : target.limits.allocationBytes;
    if (!used.fits(target.limits, arrayBytes)) {
        return std::nullopt;
    }
    PlanInfo info = makePlan(job, target, nullptr, scheduler);
    used = used.with(info).with(stateOf(info).pipeline.chirpMemory.bytes);
    if (info.kernelBytes() > 0) {
        const fusion::TapsPlan& taps = tapsPlanOf(info);
        used = used.with(taps.workspaceBytes > info.workspaceBytes() ? taps.workspaceBytes : 0);
    }
    return used.fits(target.limits, arrayBytes) ? std::optional(std::move(info)) : std::nullopt;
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

PlanInfo planInPieces(const fusion::Job& job, const Target& target, Scheduler* scheduler) {
    const Problem whole = simplified(job.problem);
    for (Problem piece = fusion::densePiece(whole);;) {
        Footprint used = arraysOf(piece);
        const std::optional<fusion::Cut> cut = fusion::cutInHalf(piece);
        if (!cut || !cut->isCheap || used.total <= amplePieceBytes) {
            if (const std::optional<PlanInfo> info = planBeside(
                    used, {.problem = piece, .workspaceLimit = job.workspaceLimit}, target, scheduler)) {
                StateOf<PlanInfo> state = stateOf(*info);
                state.pieces = fusion::countPieces(whole, piece);
                state.piece = std::move(piece);
                return detail::Access::make<PlanInfo>(std::make_shared<StateOf<PlanInfo>>(std::move(state)));
            }
        }
        if (!cut) {
            fail(ErrorCode::LimitExceeded,
                 "the smallest piece of this convolution needs at least {} bytes, {} of them in one buffer; "
                 "the "
                 "device has {}, and at most {} in one buffer",
                 used.total, used.largest, target.limits.memoryBytes, target.arrayBytes());
        }
        piece = cut->half;
    }
}

} // namespace

const fusion::TapsPlan& tapsPlanOf(const PlanInfo& info) {
    return stateOf(info).taps.value(); // NOLINT(bugprone-unchecked-optional-access)
}

PlanInfo makePlan(const fusion::Job& job, const Target& target, const fusion::Plan* owner,
                  Scheduler* scheduler) {
    if (usesDouble(job) && !target.limits.float64) {
        fail(ErrorCode::Unsupported, "the plan needs double arithmetic (fp64), which the device lacks; use "
                                     "float types, or integers of "
                                     "at most 16 bits");
    }
    const fusion::Chooser choose = [&](const Problem& problem, const Target& within) {
        return scheduler != nullptr ? scheduler->choose(problem, within)
                                    : fusion::chooseSchedule(problem, within);
    };
    const auto state = std::make_shared<StateOf<PlanInfo>>(
        StateOf<PlanInfo>{{job, target, choose, owner}, target, job.problem});
    if (scheduler != nullptr) {
        state->provenance = scheduler->takeProvenance();
    }
    if (owner == nullptr && state->pipeline.kernelBytes() > 0) {
        state->taps.emplace(job.problem, state->pipeline.main(), fusion::TapsPlan::Direction::Prepare,
                            target);
    }
    return detail::Access::make<PlanInfo>(state);
}

PlanInfo planWithinMemory(const CheckedSpec& spec, const Target& target, Scheduler* scheduler) {
    // The taps need not stay on the device once they are transformed.
    const Footprint input = footprintOf(spec.applied);
    const Footprint output = spec.job.problem.inPlace ? Footprint() : footprintOf(spec.output);
    const Footprint taps = footprintOf(spec.prepared);
    Footprint used{std::max(input.total + output.total, taps.total),
                   std::max({input.largest, output.largest, taps.largest})};

    if (const std::optional<PlanInfo> whole = planBeside(used, spec.job, target, scheduler)) {
        return *whole;
    }
    if (!fusion::canCut(spec.job.problem)) {
        fail(ErrorCode::LimitExceeded,
             "the plan needs at least {} bytes, {} of them in one buffer; the device has {}, and at most {} "
             "in one buffer. Plan a smaller batch: transforms, operations and planar arrays are not cut into "
             "pieces",
             used.total, used.largest, target.limits.memoryBytes, target.limits.allocationBytes);
    }
    return planInPieces(spec.job, target, scheduler);
}

} // namespace gpuconv
