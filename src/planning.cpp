#include "planning.hpp"

#include "fusion/pieces.hpp"
#include "fusion/planner.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace gpuconv {
namespace {

using detail::Access;
using fusion::Axis;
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
    return Footprint()
        .with(fusion::elementsOf(piece, &Axis::input) * sizeOf(piece.inputType))
        .with(fusion::elementsOf(piece, &Axis::kernel) * sizeOf(piece.kernelType))
        .with(fusion::elementsOf(piece, &Axis::output) * sizeOf(piece.outputType));
}

/// The plan, if it fits beside some arrays. A problem far too large is not even planned.
std::optional<PlanInfo> planBeside(Footprint& used, const Problem& problem, const Target& target) {
    if (!used.fits(target.limits)) {
        return std::nullopt;
    }
    PlanInfo info = makePlan(problem, target);
    used = used.with(info);
    return used.fits(target.limits) ? std::optional(std::move(info)) : std::nullopt;
}

PlanInfo planInPieces(const Problem& whole, const Target& target) {
    for (Problem piece = fusion::densePiece(whole);;) {
        Footprint used = arraysOf(piece);
        const std::optional<fusion::Cut> cut = fusion::cutInHalf(piece);
        if (!cut || !cut->isCheap || used.total <= amplePieceBytes) {
            if (const std::optional<PlanInfo> info = planBeside(used, fusion::simplified(piece), target)) {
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

PlanInfo makePlan(const Problem& problem, const Target& target) {
    if (isDouble(problem.workingType()) && !target.limits.float64) {
        fail(ErrorCode::Unsupported,
             "the plan needs double arithmetic (fp64), which the device lacks; use float types");
    }
    return Access::planInfo(std::make_shared<Access::InfoState>(
        Access::InfoState{{problem, fusion::chooseSchedule(problem, target), target}, target.dialect}));
}

PlanInfo planWithinMemory(const CheckedSpec& spec, const Target& target) {
    // The taps need not stay on the device once they are transformed.
    Footprint used =
        Footprint().with(spec.input.spanBytes()).with(spec.problem.inPlace ? 0 : spec.output.spanBytes());
    used = {std::max(used.total, spec.kernel.spanBytes()), std::max(used.largest, spec.kernel.spanBytes())};

    const std::optional<PlanInfo> whole = planBeside(used, spec.problem, target);
    return whole ? *whole : planInPieces(spec.problem, target);
}

} // namespace gpuconv
