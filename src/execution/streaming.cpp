#include "execution/streaming.hpp"

#include "execution/output_watch.hpp"
#include "execution/piece_array.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace gpuconv {
namespace {

using fusion::Axis;
using fusion::Problem;

/// A problem with its batch shortened to the `items` that a call takes.
Problem firstItems(Problem problem, std::int64_t items) {
    for (Axis& axis : problem.axes) {
        if (axis.extent.isVariable()) {
            axis.output.count = axis.extent.at(items);
            axis.input.count = std::min(axis.input.count, axis.output.count);
        }
    }
    return problem;
}

/// Moves `corner` to the next piece, in row-major order. Returns false after the last piece.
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

/// Whether the pieces cut a convolved axis, so that the inputs of neighbouring pieces overlap.
bool hasSegments(const Problem& whole, const Problem& piece) {
    return !std::ranges::equal(whole.axes, piece.axes, [](const Axis& all, const Axis& part) {
        return !all.isConvolved() || all.output.count == part.output.count;
    });
}

/// The host address of each part of an array, or null for a part that is not read.
std::vector<const std::byte*> startsOf(std::span<const ConstView> views, const ArrayLayout& layout) {
    std::vector<const std::byte*> starts(views.size());
    for (std::size_t part = 0; part < views.size(); ++part) {
        starts[part] = layout.isRead(part) ? hostBytesOf(views[part].subview(layout.offset)) : nullptr;
    }
    return starts;
}

std::vector<const std::byte*> startsOf(const std::vector<std::vector<std::byte>>& copies) {
    std::vector<const std::byte*> starts(copies.size());
    std::ranges::transform(copies, starts.begin(), [](const std::vector<std::byte>& copy) {
        return copy.empty() ? nullptr : copy.data();
    });
    return starts;
}

std::vector<std::vector<std::byte>> copiesOnHost(std::span<const ConstView> views, const ArrayLayout& layout,
                                                 backend::Queue& queue) {
    std::vector<std::vector<std::byte>> copies(views.size());
    for (std::size_t part = 0; part < views.size(); ++part) {
        if (!layout.isRead(part)) {
            continue;
        }
        const ConstView elements = views[part].subview(layout.offset);
        copies[part].resize(layout.spanBytes());
        if (elements.isOnHost()) {
            std::copy_n(hostBytesOf(elements), layout.spanBytes(), copies[part].begin());
        } else {
            queue.download(bindingOf(elements), copies[part]);
        }
    }
    return copies;
}

} // namespace

void Streaming::setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream) {
    checkViews(parts, filter_.spec.prepared, filter_.device);
    auto copies = copiesOnHost(parts, filter_.spec.prepared, queueFor(stream, filter_.device));
    const std::scoped_lock lock(mutex_);
    taps_ = std::move(copies);
    filter_.isSet = true;
}

void Streaming::apply(backend::Queue& queue, const CheckedCall& call) {
    const Device& device = filter_.device;
    const CheckedSpec& spec = filter_.spec;
    if (!std::ranges::all_of(call.inputs, &ConstView::isOnHost) ||
        !std::ranges::all_of(call.outputs, &ConstView::isOnHost)) {
        const std::int64_t arrayBytes = stateOf(device).target.arrayBytes();
        fail(ErrorCode::LimitExceeded,
             "the input of {} bytes, the output of {} and the plan do not fit on {}, which has {} and at "
             "most {} in one buffer{}; give both in host memory, or plan a smaller batch",
             spec.applied.spanBytes() * spec.applied.parts, spec.output.spanBytes() * spec.output.parts,
             device.info().id, device.info().limits.memoryBytes, arrayBytes,
             arrayBytes < device.info().limits.allocationBytes
                 ? " without int64 (on Vulkan, shaderInt64 and bufferDeviceAddress)"
                 : "");
    }
    const Problem whole = firstItems(fusion::CanonicalProblem(spec.job.problem), call.items);

    // In place, a segment would read samples that earlier segments have overwritten, so it reads a copy.
    const bool overwrites = call.isInPlace && hasSegments(whole, piece_);
    const auto copies =
        copiesOnHost(call.inputs.first(overwrites ? call.inputs.size() : 0), call.inputLayout(), queue);
    const std::vector<const std::byte*> samples =
        overwrites ? startsOf(copies) : startsOf(call.inputs, call.inputLayout());
    std::vector<std::byte*> results(call.outputs.size());
    std::ranges::transform(call.outputs, results.begin(), [&](const ConstView& view) {
        return writableHostBytesOf(view.subview(call.outputLayout().offset));
    });

    const std::scoped_lock lock(mutex_);
    PieceArray input(whole, piece_, fusion::inputArray, device);
    PieceArray taps(whole, piece_, fusion::filterArray, device);
    PieceArray output(whole, piece_, fusion::outputArray, device);
    const backend::Binding spectrum = bindingOf(filter_.spectrum);
    const ArrayLayout pieceOfOutput{
        "output's piece", piece_.output.type, {elementsOf(piece_, fusion::outputArray)}, {1}};
    Corner corner(whole.axes.size());
    do {
        if (taps.upload(queue, startsOf(taps_), corner)) {
            filter_.prepare.runBorrowing(&program_, queue, {.inputs = taps.bindings(), .spectrum = spectrum});
        }
        input.upload(queue, samples, corner);
        const OutputWatch watch(device, output.bindings(), pieceOfOutput, false);
        program_.run(queue, {input.bindings(), output.bindings(), spectrum, call.workspace});
        watch.check();
        output.download(queue, results, corner);
    } while (advance(corner, whole, piece_));
}

} // namespace gpuconv
