#include "execution/shared_plan.hpp"

#include "execution/host_plan.hpp"
#include "execution/staging.hpp"
#include "execution/streaming.hpp"
#include "runtime/counters.hpp"

namespace gpuconv {

namespace {

/// Taps in host memory up to this size are sent without waiting for the device.
constexpr std::int64_t mostSentBytes = 4 << 20;

CompiledJob compileShared(const Device& device, const Recipe& recipe, const CheckedSpec& spec,
                          SharedPlan::Arrays arrays, const CheckedSpec* adjointOf) {
    Scheduler scheduler = schedulerFor(device, recipe.settings());
    return compileJob(device, [&](const Target& target) {
        if (adjointOf != nullptr) {
            const JobPlan owner = makePlan(adjointOf->job, target, nullptr, &scheduler);
            JobPlan plan = makePlan(spec.job, target, &owner.pipeline.main());
            plan.prepare = owner.prepare;
            return plan;
        }
        return arrays == SharedPlan::Arrays::OnHost ? planInPieces(recipe, spec, target, &scheduler)
                                                    : planWithinMemory(recipe, spec, target, &scheduler);
    });
}

} // namespace

SharedPlan::SharedPlan(Device device, const Recipe& recipe, CheckedSpec checked, Arrays arrays,
                       const CheckedSpec* adjointOf)
    : device_(std::move(device)), spec_(std::move(checked)),
      job_(compileShared(device_, recipe, spec_, arrays, adjointOf)) {
    spec_.callerWorkspace = false;
}

std::int64_t SharedPlan::heldBytes() const {
    return job_.apply.heldBytes() + (job_.prepare ? job_.prepare->heldBytes() : 0);
}

void SharedPlan::prepare(const ConstView& taps, backend::Queue& queue, const Rooms& rooms) const {
    transform(std::array{bindingOf(taps)}, CallShape(spec_, {}, 1).numbers, queue, rooms);
}

void SharedPlan::transform(std::span<const backend::Binding> taps, const fusion::CallNumbers& numbers,
                           backend::Queue& queue, const Rooms& rooms) const {
    if (job_.prepare && rooms.spectrum) {
        job_.prepare->run(queue, {.inputs = taps,
                                  .spectrum = bindingOf(*rooms.spectrum),
                                  .workspace = rooms.workspace,
                                  .numbers = numbers});
    }
}

void SharedPlan::prepare(std::span<const ConstView> taps, const ArrayLayout& layout, const CheckedCall& call,
                         backend::Queue& queue, runtime::Scratch& scratch, const Rooms& rooms) const {

    if (taps.size() > 1 ||
        (taps.front().isOnHost() && (layout.spanBytes() > mostSentBytes || hasWideGaps(layout)))) {
        const Staged staged(taps, layout, device_, queue);
        transform(staged.bindings(), call.numbers, queue, rooms);
        return;
    }
    if (!taps.front().isOnHost()) {
        transform(std::array{bindingOf(taps.front())}, call.numbers, queue, rooms);
        return;
    }

    // The caller's memory may be pinned, and would then be read only when the stream gets there.
    const std::vector<std::byte> bytes(hostBytesOf(taps.front()),
                                       hostBytesOf(taps.front()) + layout.spanBytes());
    const View room = scratch.take(layout.spanBytes()).value(); // NOLINT(bugprone-unchecked-optional-access)
    queue.send(bytes, bindingOf(room));
    runtime::counters().bytesToDevice += layout.spanBytes();
    transform(std::array{bindingOf(room)}, call.numbers, queue, rooms);
}

void SharedPlan::run(std::span<const ConstView> taps, std::span<const ConstView> inputs,
                     std::span<const ConstView> outputs, const ApplyOptions& options, const CallShape& shape,
                     runtime::Scratch& scratch, std::optional<Rooms> rooms) const {
    backend::Queue& queue = queueFor(stateOf(options).stream, device_);
    CheckedCall call(spec_, device_, 0, inputs, outputs, options, shape);
    if (call.items == 0) {
        return;
    }
    std::optional<ArrayLayout> ofTaps;
    if (job_.prepare && !taps.empty()) {
        ofTaps = spec_.prepared.inCall(call.numbers, shape.prepared);
        checkViews(taps, *ofTaps, device_);
    }

    if (job_.plan->piece) {
        const std::optional<HostTaps> onHost =
            ofTaps ? std::optional(HostTaps(taps, *ofTaps, queue)) : std::nullopt;
        applyInPieces(job_, onHost ? PieceFilter(&*onHost) : PieceFilter(), queue, call, options);
        return;
    }
    if (!rooms) {
        rooms = {scratch.take(spectrumBytes()), scratch.take(workspaceBytes())};
    }
    if (ofTaps) {
        prepare(taps, *ofTaps, call, queue, scratch, *rooms);
    }
    call.workspace = rooms->workspace;
    applyStaged(job_.apply, queue, call, rooms->spectrum ? bindingOf(*rooms->spectrum) : backend::Binding());
}

} // namespace gpuconv
