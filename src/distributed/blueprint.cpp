#include "distributed/blueprint.hpp"

#include "distributed/halos.hpp"
#include "distributed/transposes.hpp"
#include "support/fail.hpp"

namespace gpuconv::distributed {
namespace {

using fusion::Axis;
using fusion::Problem;

/// With fewer points of its transform for each rank, an axis cannot be dealt out evenly.
constexpr std::int64_t fewestPointsPerRank = 8;

/// With one rank, it is the plan of one device.
Blueprint whole(const Share& share) {
    Blueprint plan{.scheme = "all on one rank"};
    Compute compute{plan.add(share.spec.job)};
    if (share.problem().kind == Problem::Kind::Convolution) {
        compute.spectrum = plan.addSpectrum(compute.job);
        plan.setKernel = {Prepare{}};
    }
    plan.apply = {compute};
    return plan;
}

/// The longest of the other convolved axes; or the last, if that is the halved one of a spectrum that the
/// caller sees. None if folding the axis that is cut gives more bins.
std::optional<int> dealtAxis(const Share& share) {
    const Problem& problem = share.problem();
    const bool needsLast = problem.isReal && (problem.isTransform() || problem.onSpectrum);
    std::optional<int> dealt;
    std::int64_t length = 0;
    for (int a = share.cut + 1; a < std::ssize(problem.axes); ++a) {
        if (problem.axes[a].isConvolved() && (needsLast || lengthAlong(problem, a) >= length)) {
            dealt = a;
            length = lengthAlong(problem, a);
        }
    }
    const bool isThin = length < fewestPointsPerRank * share.ranks() &&
                        4 * length * length < problem.axes[share.cut].input.count;
    return isThin && !needsLast && !problem.isTransform() ? std::nullopt : dealt;
}

/// The first axis whose boundary does not survive a transform along another, or cannot be folded.
const Axis* awkwardBoundary(const Share& share, std::optional<int> dealt) {
    for (int a = 0; a < std::ssize(share.problem().axes); ++a) {
        const Axis& axis = share.problem().axes[a];
        if ((axis.input.boundary == Boundary::Constant && a != dealt) ||
            (axis.input.boundary == Boundary::Nearest && a == share.cut && !dealt)) {
            return &axis;
        }
    }
    return nullptr;
}

} // namespace

Blueprint blueprintOf(const Share& share) {
    const Problem& problem = share.problem();
    if (share.ranks() == 1) {
        return whole(share);
    }
    const std::optional<int> dealt = dealtAxis(share);
    const Axis* const awkward = awkwardBoundary(share, dealt);
    if (awkward != nullptr && problem.onSpectrum) {
        fail(ErrorCode::Unsupported, "across ranks, onSpectrum cannot go with the {} boundary of axis {}",
             awkward->input.boundary == Boundary::Constant ? "constant" : "nearest", awkward->label);
    }

    const Axis& cut = problem.axes[share.cut];
    const bool isShort = !problem.isTransform() && !problem.onSpectrum &&
                         (cut.lags.size() - 1) * share.ranks() <= cut.input.count;
    return isShort || awkward != nullptr ? withHalos(share) : withTransposes(share, dealt);
}

} // namespace gpuconv::distributed
