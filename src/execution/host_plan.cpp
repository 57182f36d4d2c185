#include "execution/host_plan.hpp"

#include "execution/piece_shape.hpp"

namespace gpuconv {

namespace {

/// Gaps of fewer bytes than this are quicker to copy than to skip.
constexpr std::int64_t leastGapBytes = 64 << 10;

std::int64_t bytesOfAll(const ArrayLayout& layout) {
    return layout.parts * layout.spanBytes();
}

bool isLarge(const ArrayLayout& input, const ArrayLayout& output, const Device& device) {
    return bytesOfAll(input) + bytesOfAll(output) > 2 * amplePieceBytes(device.info().limits);
}

/// The shape of a piece that can share the filter of `owner`. It has all of a batch of filters, and is cut
/// into segments only where the owner's transform is.
PieceShape shapeSharing(const CheckedSpec& whole, const PreparedFilter* owner, bool isAdjoint) {
    PieceShape shape(whole);
    const std::vector<fusion::Axis>& axes = whole.job.problem.axes;
    for (std::size_t a = 0; a < axes.size(); ++a) {
        const fusion::Axis& axis = axes[a];
        bool isShared = axis.filter.count == 1 && axis.input.count == axis.output.count;
        if (axis.isConvolved() && owner != nullptr) {
            const fusion::Plan& plan = owner->owner->pipeline.main();
            const int own = plan.problem.axisWithOrdinal(axis.ordinal);
            isShared = !isAdjoint && (axis.period() == 0 || axis.input.variablePeriod) &&
                       (own < 0 || plan.schedule.lengths[own] == 1 ||
                        plan.grid.find(own, fusion::GridAxis::Kind::Segments) >= 0);
        }
        if (!isShared) {
            shape.keepWhole(a);
        }
    }
    return shape;
}

} // namespace

bool hasWideGaps(const ArrayLayout& layout) {
    return layout.parts > 0 && (layout.span() - layout.elements()) * sizeOf(layout.type) >= leastGapBytes;
}

std::unique_ptr<HostPlan> HostPlan::of(const Device& device, const Recipe& recipe, const CheckedSpec& whole,
                                       const PreparedFilter* owner, bool isAdjoint) {
    const bool hasGaps = hasWideGaps(whole.applied) || hasWideGaps(whole.output) ||
                         std::ranges::any_of(whole.signature.arrays, [](const Signature::Array& array) {
                             return array.followsPieces && hasWideGaps(array.layout);
                         });
    const bool mayHaveGaps =
        hasGaps || (!whole.variableAxes.empty() &&
                    whole.applied.spanBytes() + whole.output.spanBytes() >= leastGapBytes);
    if (whole.applied.parts + whole.output.parts == 0 || whole.isRagged() ||
        (!mayHaveGaps && !isLarge(whole.applied, whole.output, device))) {
        return nullptr;
    }
    PieceShape shape = shapeSharing(whole, owner, isAdjoint);
    shape.halveDownTo(amplePieceBytes(device.info().limits));
    if (shape.pieces() == 1 && !mayHaveGaps) {
        return nullptr;
    }

    Recipe ofPiece = recipe;
    ofPiece.edit().piece = shape.outputs();
    ofPiece.edit().pieceSharesFilter = true;
    try {
        CheckedSpec piece = ofPiece.whole();
        if (owner != nullptr) {
            piece.fitTo(owner->spec);
        }
        return std::make_unique<HostPlan>(device, isAdjoint ? piece.adjoint() : std::move(piece),
                                          owner != nullptr ? owner->owner : nullptr);
    } catch (const Error&) {
        return nullptr; // The piece needs lags that the filter lacks, or more numbers than a call has.
    }
}

bool HostPlan::suits(const CheckedCall& call) const {

    if (!allOnHost(call.inputs) || !allOnHost(call.outputs)) {
        return false;
    }
    bool hasGaps = hasWideGaps(call.inputLayout()) || hasWideGaps(call.outputLayout());
    for (std::size_t a = 0; a < call.arrays.size(); ++a) {
        hasGaps = hasGaps || (piece_.signature.arrays[a].followsPieces && call.arrays[a].isOnHost() &&
                              hasWideGaps(call.arrayLayout(a)));
    }
    return hasGaps ||
           (!piece_.pieceAxes.empty() && isLarge(call.inputLayout(), call.outputLayout(), device_));
}

const CompiledJob& HostPlan::job() {
    const std::scoped_lock lock(mutex_);
    if (!job_) {
        job_.emplace(compileJob(device_, [&](const Target& target) {
            JobPlan plan = makePlan(piece_.job, target, owner_ ? &owner_->pipeline.main() : nullptr);
            const std::int64_t bytes = bytesOfAll(piece_.applied) + bytesOfAll(piece_.output);
            plan.slots = bytes <= 2 * amplePieceBytes(target.limits) ? 3 : 1;
            plan.piece = piece_;
            return plan;
        }));
    }
    return *job_;
}

} // namespace gpuconv
