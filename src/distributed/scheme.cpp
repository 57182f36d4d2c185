#include "distributed/scheme.hpp"

#include "distributed/halos.hpp"
#include "distributed/transposes.hpp"
#include "support/fail.hpp"

namespace gpuconv::distributed {
namespace {

using fusion::Axis;
using fusion::Problem;

/// An axis whose transform has fewer points than this for each rank cannot be dealt out evenly.
constexpr std::int64_t fewestPointsPerRank = 8;

/// The program for a single rank, which runs the spec's job as a plan on one device would.
RankProgram whole(const Decomposition& decomposition) {
    RankProgram program{.scheme = "all on one rank"};
    Compute compute{program.add(decomposition.spec.job)};
    if (decomposition.problem().kind == Problem::Kind::Convolution) {
        compute.spectrum = program.addSpectrum(compute.job);
        program.setKernel = {Prepare{}};
    }
    program.apply = {compute};
    return program;
}

/// The axis whose bins are dealt out to the ranks. It is the longest convolved axis apart from the cut; but
/// if the caller sees a spectrum of real data, it is the last, which is the halved one. There is none if only
/// the cut is convolved, or if the others are too short to share and folding the cut gives more bins.
std::optional<int> dealtAxis(const Decomposition& decomposition) {
    const Problem& problem = decomposition.problem();
    const bool needsLast = problem.isReal && (problem.isTransform() || problem.onSpectrum);
    std::optional<int> dealt;
    std::int64_t length = 0;
    for (int a = decomposition.cut + 1; a < std::ssize(problem.axes); ++a) {
        if (problem.axes[a].isConvolved() && (needsLast || lengthAlong(problem, a) >= length)) {
            dealt = a;
            length = lengthAlong(problem, a);
        }
    }
    const bool isThin = length < fewestPointsPerRank * decomposition.ranks() &&
                        4 * length * length < problem.axes[decomposition.cut].input.count;
    return isThin && !needsLast && !problem.isTransform() ? std::nullopt : dealt;
}

/// The first axis with a boundary that `withTransposes` cannot handle, or null. A constant does not survive
/// the transform along another axis, and `Nearest` cannot be folded.
const Axis* awkwardBoundary(const Decomposition& decomposition, std::optional<int> dealt) {
    for (int a = 0; a < std::ssize(decomposition.problem().axes); ++a) {
        const Axis& axis = decomposition.problem().axes[a];
        if ((axis.input.boundary == Boundary::Constant && a != dealt) ||
            (axis.input.boundary == Boundary::Nearest && a == decomposition.cut && !dealt)) {
            return &axis;
        }
    }
    return nullptr;
}

} // namespace

RankProgram rankProgramOf(const Decomposition& decomposition) {
    const Problem& problem = decomposition.problem();
    if (decomposition.ranks() == 1) {
        return whole(decomposition);
    }
    const std::optional<int> dealt = dealtAxis(decomposition);
    const Axis* const awkward = awkwardBoundary(decomposition, dealt);
    if (awkward != nullptr && problem.onSpectrum) {
        fail(ErrorCode::Unsupported, "across ranks, onSpectrum cannot go with the {} boundary of axis {}",
             awkward->input.boundary == Boundary::Constant ? "constant" : "nearest", awkward->label);
    }

    const Axis& cut = problem.axes[decomposition.cut];
    const bool isShort = !problem.isTransform() && !problem.onSpectrum &&
                         (cut.lags.size() - 1) * decomposition.ranks() <= cut.input.count;
    return isShort || awkward != nullptr ? withHalos(decomposition) : withTransposes(decomposition, dealt);
}

} // namespace gpuconv::distributed
