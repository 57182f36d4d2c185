#include "staging.hpp"

namespace gpuconv {
namespace {

using detail::Access;

View roomFor(const ArrayLayout& layout, const Device& device) {
    return Buffer(device, layout.type, layout.offset + layout.span()).subview(0);
}

View uploaded(const ConstView& host, const ArrayLayout& layout, const Device& device, backend::Queue& queue) {
    View copy = roomFor(layout, device);
    queue.upload({Access::host(host.subview(layout.offset)), static_cast<std::size_t>(layout.spanBytes())},
                 Access::binding(copy.subview(layout.offset)));
    return copy;
}

/// The host's memory between the elements is left as it is.
void download(const View& result, const View& host, const ArrayLayout& layout, backend::Queue& queue) {
    const backend::Binding from = Access::binding(result.subview(layout.offset));
    std::byte* const to = Access::host(host.subview(layout.offset));
    if (layout.elements() == layout.span()) {
        queue.download(from, {to, static_cast<std::size_t>(layout.spanBytes())});
        return;
    }
    std::vector<std::byte> withGaps(layout.spanBytes());
    queue.download(from, withGaps);
    copyElements(layout, withGaps.data(), to);
}

} // namespace

void prepareStaged(const CompiledPlan& plan, backend::Queue& queue, const ConstView& taps,
                   const ArrayLayout& layout) {
    if (Access::isOnHost(taps)) {
        plan.prepare(queue, uploaded(taps, layout, plan.device(), queue));
    } else {
        plan.prepare(queue, taps);
    }
}

void applyStaged(const CompiledPlan& plan, backend::Queue& queue, const CheckedCall& call) {
    std::optional<View> samples;
    if (Access::isOnHost(call.input)) {
        samples = uploaded(call.input, call.inputLayout, plan.device(), queue);
    }
    const ConstView& input = samples ? *samples : call.input;
    if (!Access::isOnHost(call.output)) {
        plan.apply(queue, input, call.output, call.workspace, call.items);
        return;
    }

    // An in-place plan may have room for only one array.
    const bool reuses = samples && Access::state(plan.info()).plan.problem.inPlace;
    const View result = reuses ? *samples : roomFor(call.outputLayout, plan.device());
    plan.apply(queue, input, result, call.workspace, call.items);
    download(result, call.output, call.outputLayout, queue);
}

} // namespace gpuconv
