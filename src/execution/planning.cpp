#include "execution/planning.hpp"

#include "fusion/plan/taps_passes.hpp"
#include "fusion/planner/describe.hpp"
#include "fusion/problem/pieces.hpp"
#include "support/fail.hpp"
#include "support/footprint.hpp"

#include <algorithm>

namespace gpuconv {
namespace {

using fusion::Problem;

/// A piece whose arrays are larger than this is halved even if it fits, where that is cheap. Larger pieces
/// are no faster, and each needs a further copy on the host.
constexpr std::int64_t amplePieceBytes = 256 << 20;

/// The device memory that a plan may count on. A sixteenth, up to 1 GiB, is left for the driver.
std::int64_t usableBytes(const DeviceLimits& limits) {
    return limits.memoryBytes - std::min<std::int64_t>(limits.memoryBytes / 16, 1 << 30);
}

Footprint arraysOf(const Problem& piece) {
    Footprint arrays;
    for (const fusion::Array array : {fusion::inputArray, fusion::filterArray, fusion::outputArray}) {
        arrays.add(elementsOf(piece, array) * sizeOf((piece.*array.operand).type));
    }
    return arrays;
}

Footprint footprintOf(const ArrayLayout& layout) {
    return {layout.spanBytes() * layout.parts, layout.parts > 0 ? layout.spanBytes() : 0};
}

/// Plans a job if it fits in device memory beside the arrays that `used` counts, and otherwise returns
/// nothing. It adds the plan's own buffers to `used`. If the arrays alone do not fit, the job is not even
/// planned.
std::optional<JobPlan> planBeside(Footprint& used, const fusion::Job& job, const Target& target,
                                  Scheduler* scheduler) {
    // A job that cannot go in pieces is planned even if an array is longer than a kernel can reach. If its
    // kernels then need a feature that the device lacks, the error names that feature.
    const std::int64_t arrayBytes =
        fusion::canGoInPieces(job.problem) ? target.arrayBytes() : target.limits.allocationBytes;
    if (!used.fitsIn(usableBytes(target.limits), arrayBytes)) {
        return std::nullopt;
    }
    JobPlan plan = makePlan(job, target, nullptr, scheduler);
    const fusion::Pipeline& pipeline = plan.pipeline;
    used.add(pipeline.filterBytes());
    used.add(pipeline.workspace.bytes);
    used.add(pipeline.chirpBytes);
    if (plan.prepare && plan.prepare->workspace.bytes > pipeline.workspace.bytes) {
        used.add(plan.prepare->workspace.bytes);
    }
    return used.fitsIn(usableBytes(target.limits), arrayBytes) ? std::optional(std::move(plan))
                                                               : std::nullopt;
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

/// Halves a job's problem until a piece fits on the device, and plans that piece.
JobPlan planInPieces(const fusion::Job& job, const Target& target, Scheduler* scheduler) {
    const Problem whole = fusion::CanonicalProblem(job.problem);
    for (Problem piece = fusion::densePiece(whole);;) {
        Footprint used = arraysOf(piece);
        const std::optional<fusion::Bisection> bisection = fusion::bisect(piece);
        if (!bisection || !bisection->isCheap || used.total <= amplePieceBytes) {
            if (std::optional<JobPlan> plan = planBeside(
                    used, {.problem = piece, .workspaceLimit = job.workspaceLimit}, target, scheduler)) {
                plan->pieces = fusion::countPieces(whole, piece);
                plan->piece = std::move(piece);
                return std::move(*plan);
            }
        }
        if (!bisection) {
            fail(ErrorCode::LimitExceeded,
                 "the smallest piece of this convolution needs at least {} bytes, {} of them in one buffer; "
                 "the "
                 "device has {}, and at most {} in one buffer",
                 used.total, used.largest, target.limits.memoryBytes, target.arrayBytes());
        }
        piece = bisection->half;
    }
}

} // namespace

std::string JobPlan::describe() const {
    std::string text;
    if (!provenance.warning.empty()) {
        text += fmt::format("tuning file not used: {}\n", provenance.warning);
    }
    if (provenance.isTuned) {
        text += "tuned: by measurement\n";
    }
    if (piece) {
        text += fmt::format("pieces: {}, streamed from host memory; what follows is for one\n", pieces);
    }
    return text + fusion::describe(pipeline, problem);
}

JobPlan makePlan(const fusion::Job& job, const Target& target, const fusion::Plan* owner,
                 Scheduler* scheduler) {
    if (usesDouble(job) && !target.limits.float64) {
        fail(ErrorCode::Unsupported, "the plan needs double arithmetic (fp64), which the device lacks; use "
                                     "float types, or integers of "
                                     "at most 16 bits");
    }
    const fusion::Chooser choose = [&](const fusion::CanonicalProblem& problem, const Target& within) {
        return scheduler != nullptr ? scheduler->choose(problem, within)
                                    : fusion::chooseSchedule(problem, within);
    };
    JobPlan plan{{job, target, choose, owner}, job.problem};
    if (scheduler != nullptr) {
        plan.provenance = scheduler->takeProvenance();
    }
    if (owner == nullptr && plan.pipeline.filterBytes() > 0) {
        plan.prepare = preparationOf(job.problem, plan.pipeline.main(), target);
    }
    return plan;
}

JobPlan planWithinMemory(const CheckedSpec& spec, const Target& target, Scheduler* scheduler) {
    // The taps need not stay on the device once they are transformed.
    const Footprint input = footprintOf(spec.applied);
    const Footprint output = spec.job.problem.inPlace ? Footprint() : footprintOf(spec.output);
    const Footprint taps = footprintOf(spec.prepared);
    Footprint used{std::max(input.total + output.total, taps.total),
                   std::max({input.largest, output.largest, taps.largest})};

    if (std::optional<JobPlan> whole = planBeside(used, spec.job, target, scheduler)) {
        return std::move(*whole);
    }
    if (!fusion::canGoInPieces(spec.job.problem)) {
        fail(ErrorCode::LimitExceeded,
             "the plan needs at least {} bytes, {} of them in one buffer; the device has {}, and at most {} "
             "in one buffer. Plan a smaller batch: transforms, operations and planar arrays are not cut into "
             "pieces",
             used.total, used.largest, target.limits.memoryBytes, target.limits.allocationBytes);
    }
    return planInPieces(spec.job, target, scheduler);
}

} // namespace gpuconv
