#include "streaming.hpp"

#include "fusion/pieces.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gpuconv {
namespace {

using detail::Access;
using fusion::Axis;
using fusion::Extent;
using fusion::Problem;

/// The first output of a piece along each axis.
using Corner = std::vector<std::int64_t>;

/// One array of a piece: a dense copy on the host, and another on the device.
class PieceArray {
public:
    PieceArray(const Problem& whole, const Problem& piece, Extent Axis::* array, Type type,
               const Device& device)
        : whole_(whole), piece_(piece), array_(array), elementBytes_(sizeOf(type)),
          onDevice_(device, type, elementsOf(piece, array)), onHost_(onDevice_.size() * elementBytes_) {}

    View view() { return onDevice_; }

    /// `origin` is the whole array's element with all indices 0. False if the device has this part already.
    bool upload(backend::Queue& queue, const std::byte* origin, const Corner& corner) {
        const std::vector<std::vector<fusion::Overlap>> held = std::exchange(overlaps_, overlapsAt(corner));
        if (held == overlaps_) {
            return false;
        }
        std::ranges::fill(onHost_, std::byte{0});
        forEachRun(0, onHost_.data(), 0, [&](std::byte* here, std::int64_t there, std::size_t bytes) {
            std::memcpy(here, origin + there, bytes);
        });
        queue.upload(onHost_, Access::binding(onDevice_));
        return true;
    }

    void download(backend::Queue& queue, std::byte* origin, const Corner& corner) {
        overlaps_ = overlapsAt(corner);
        queue.download(Access::binding(onDevice_), onHost_);
        forEachRun(0, onHost_.data(), 0, [&](const std::byte* here, std::int64_t there, std::size_t bytes) {
            std::memcpy(origin + there, here, bytes);
        });
    }

private:
    std::vector<std::vector<fusion::Overlap>> overlapsAt(const Corner& corner) const {
        std::vector<std::vector<fusion::Overlap>> overlaps(corner.size());
        for (std::size_t a = 0; a < corner.size(); ++a) {
            overlaps[a] = overlapsOf(whole_.axes[a], piece_.axes[a], array_, corner[a]);
        }
        return overlaps;
    }

    /// Visits the runs of bytes that are contiguous both here and in the whole array.
    template <class Visit>
    void forEachRun(std::size_t axis, std::byte* here, std::int64_t there, const Visit& visit) const {
        if (axis == overlaps_.size()) {
            visit(here, there, elementBytes_);
            return;
        }
        const std::int64_t stepHere = (piece_.axes[axis].*array_).stride * elementBytes_;
        const std::int64_t stepThere = (whole_.axes[axis].*array_).stride * elementBytes_;
        for (const auto& [inPiece, inWhole, count] : overlaps_[axis]) {
            if (axis + 1 == overlaps_.size() && stepThere == elementBytes_) {
                visit(here + inPiece * stepHere, there + inWhole * stepThere, count * elementBytes_);
                continue;
            }
            for (std::int64_t i = 0; i < count; ++i) {
                forEachRun(axis + 1, here + (inPiece + i) * stepHere, there + (inWhole + i) * stepThere,
                           visit);
            }
        }
    }

    const Problem& whole_;
    const Problem& piece_;
    Extent Axis::* array_;
    std::int64_t elementBytes_;
    Buffer onDevice_;
    std::vector<std::byte> onHost_;
    std::vector<std::vector<fusion::Overlap>> overlaps_; ///< Along each axis, of the part that it holds.
};

/// The bytes from the start of an array to its element with all indices 0.
std::int64_t originOf(const ArrayLayout& layout) {
    std::int64_t origin = 0;
    for (std::size_t a = 0; a < layout.shape.size(); ++a) {
        origin -= std::min<std::int64_t>(layout.strides[a], 0) * (layout.shape[a] - 1);
    }
    return origin * sizeOf(layout.type);
}

Problem firstItems(Problem problem, std::int64_t items) {
    for (Axis& axis : problem.axes) {
        if (axis.perItem > 0) {
            axis.output.count = items * axis.perItem;
            axis.input.count = std::min(axis.input.count, axis.output.count);
            axis.kernel.count = std::min(axis.kernel.count, axis.output.count);
        }
    }
    return problem;
}

/// False after the last piece.
bool advance(Corner& corner, const Problem& whole, const Problem& piece) {
    for (auto a = std::ssize(corner) - 1; a >= 0; --a) {
        corner[a] += piece.axes[a].output.count;
        if (corner[a] < whole.axes[a].output.count) {
            return true;
        }
        corner[a] = 0;
    }
    return false;
}

bool hasSegments(const Problem& whole, const Problem& piece) {
    return !std::ranges::equal(whole.axes, piece.axes, [](const Axis& all, const Axis& part) {
        return !all.convolved || all.output.count == part.output.count;
    });
}

} // namespace

void Streaming::setKernel(backend::Queue& queue, const ConstView& taps) {
    taps_.resize(spec_.kernel.spanBytes());
    if (Access::isOnHost(taps)) {
        std::copy_n(Access::host(taps), taps_.size(), taps_.begin());
    } else {
        queue.download(Access::binding(taps), taps_);
    }
}

void Streaming::apply(backend::Queue& queue, const CheckedCall& call) {
    const Device& device = plan_.device();
    if (!Access::isOnHost(call.input) || !Access::isOnHost(call.output)) {
        fail(ErrorCode::LimitExceeded,
             "the input of {} bytes, the output of {} and the plan do not fit on {}, which has {} and at "
             "most {} in "
             "one buffer; give both in host memory, or plan a smaller batch",
             spec_.input.spanBytes(), spec_.output.spanBytes(), device.info().id,
             device.info().limits.memoryBytes, device.info().limits.allocationBytes);
    }
    const Problem whole = firstItems(spec_.problem, call.items);

    // A segment reads samples that the ones before it would have overwritten.
    const std::byte* samples = Access::host(call.input.subview(call.inputLayout.offset));
    std::vector<std::byte> copy;
    if (call.isInPlace && hasSegments(whole, piece_)) {
        copy.assign(samples, samples + call.inputLayout.spanBytes());
        samples = copy.data();
    }
    std::byte* const results = Access::host(call.output.subview(call.outputLayout.offset));

    const std::scoped_lock lock(mutex_);
    PieceArray input(whole, piece_, &Axis::input, whole.inputType, device);
    PieceArray kernel(whole, piece_, &Axis::kernel, whole.kernelType, device);
    PieceArray output(whole, piece_, &Axis::output, whole.outputType, device);
    Corner corner(whole.axes.size());
    do {
        if (kernel.upload(queue, taps_.data() + originOf(spec_.kernel), corner)) {
            plan_.prepare(queue, kernel.view());
        }
        input.upload(queue, samples + originOf(call.inputLayout), corner);
        plan_.apply(queue, input.view(), output.view(), call.workspace, 1);
        output.download(queue, results + originOf(call.outputLayout), corner);
    } while (advance(corner, whole, piece_));
}

} // namespace gpuconv
