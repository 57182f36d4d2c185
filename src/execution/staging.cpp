#include "execution/staging.hpp"

#include "execution/output_watch.hpp"

#include <gpuconv/buffer.hpp>

#include <algorithm>
#include <utility>

namespace gpuconv {

Staged::Staged(std::span<const ConstView> parts, const ArrayLayout& layout, const Device& device)
    : parts_(parts), layout_(layout), bindings_(parts.size()) {
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (!layout.isRead(part)) {
            continue;
        }
        if (parts[part].isOnHost()) {
            copies_.push_back({part, Buffer(device, layout.type, layout.offset + layout.span()).subview(0)});
        }
        bindings_[part] = bindingOf(parts[part].isOnHost() ? copies_.back().room : parts[part]);
    }
}

Staged::Staged(std::span<const ConstView> parts, const ArrayLayout& layout, const Device& device,
               backend::Queue& queue)
    : Staged(parts, layout, device) {
    for (const auto& [part, room] : copies_) {
        queue.upload(
            {hostBytesOf(parts[part].subview(layout.offset)), static_cast<std::size_t>(layout.spanBytes())},
            bindingOf(room.subview(layout.offset)));
    }
}

Staged::Staged(std::span<const ConstView> parts, const Staged& other)
    : parts_(parts), layout_(other.layout_), bindings_(other.bindings_), copies_(other.copies_) {}

void Staged::download(backend::Queue& queue) const {
    for (const auto& [part, room] : copies_) {
        const backend::Binding from = bindingOf(room.subview(layout_.offset));
        std::byte* const to = writableHostBytesOf(parts_[part].subview(layout_.offset));
        if (layout_.elements() == layout_.span()) {
            queue.download(from, {to, static_cast<std::size_t>(layout_.spanBytes())});
            continue;
        }
        std::vector<std::byte> withGaps(layout_.spanBytes());
        queue.download(from, withGaps);
        copyElements(layout_, withGaps.data(), to);
    }
}

namespace {

/// Runs a program. On the `reference` device it also checks that the whole output was written, unless an
/// operation may read the old output or leave some of it.
void applyWatched(const runtime::CompiledProgram& program, backend::Queue& queue, const CheckedCall& call,
                  const runtime::Operands& operands) {
    const fusion::Problem& problem = call.problem();
    const bool isWatched = call.device().info().kind == DeviceKind::Interpreter &&
                           !(problem.output.function && problem.output.function->keepsOutput());
    if (!isWatched) {
        program.run(queue, operands);
        return;
    }
    const OutputWatch watch(call.device(), operands.outputs, call.outputLayout(), problem.inPlace);
    program.run(queue, operands);
    watch.check();
}

/// Runs a call whose arrays are all in device memory. This is the usual case, and it allocates nothing.
void applyOnDevice(const runtime::CompiledProgram& program, backend::Queue& queue, const CheckedCall& call,
                   backend::Binding spectrum) {
    std::array<backend::Binding, mostViews> room;
    std::span<backend::Binding> free = room;
    const auto bind = [&](std::span<const ConstView> views) {
        std::ranges::transform(views, free.begin(), bindingOf);
        return std::exchange(free, free.subspan(views.size())).first(views.size());
    };
    applyWatched(
        program, queue, call,
        {bind(call.inputs), bind(call.outputs), spectrum, call.workspace, bind(call.arrays), call.numbers});
}

/// Stages a call's output. A convolution in place reuses the input's buffers, since the device may have room
/// for only one array. The old output is uploaded only if an operation may read it or leave some of it.
Staged outputOf(const CheckedCall& call, const Staged& input, backend::Queue& queue) {
    const fusion::Problem& problem = call.problem();
    const Device& device = call.device();
    const bool keepsOutput = std::ranges::any_of(call.outputs, &ConstView::isOnHost) &&
                             problem.output.function && problem.output.function->keepsOutput();
    const bool reuses = problem.inPlace && !problem.isTransform() && !keepsOutput && !call.outputs.empty() &&
                        call.inputs.size() == call.outputs.size() &&
                        std::ranges::all_of(call.inputs, &ConstView::isOnHost) &&
                        std::ranges::all_of(call.outputs, &ConstView::isOnHost);
    return reuses        ? Staged(call.outputs, input)
           : keepsOutput ? Staged(call.outputs, call.outputLayout(), device, queue)
                         : Staged(call.outputs, call.outputLayout(), device);
}

} // namespace

StagedCall::StagedCall(const CheckedCall& call, backend::Queue& queue)
    : call_(call), input_(call.inputs, call.inputLayout(), call.device(), queue),
      output_(outputOf(call, input_, queue)) {
    for (std::size_t array = 0; array < call.arrays.size(); ++array) {
        arrays_.emplace_back(std::span(&call.arrays[array], 1), call.arrayLayout(array), call.device(),
                             queue);
        bindings_.push_back(arrays_.back().bindings().front());
    }
}

runtime::Operands StagedCall::operands(backend::Binding spectrum) const {
    return {input_.bindings(), output_.bindings(), spectrum, call_.workspace, bindings_, call_.numbers};
}

void StagedCall::download(backend::Queue& queue) const {
    output_.download(queue);
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
        if (call_.writes(array)) {
            arrays_[array].download(queue);
        }
    }
}

void applyStaged(const runtime::CompiledProgram& program, backend::Queue& queue, const CheckedCall& call,
                 backend::Binding spectrum) {
    if (std::ranges::none_of(call.inputs, &ConstView::isOnHost) &&
        std::ranges::none_of(call.outputs, &ConstView::isOnHost) &&
        std::ranges::none_of(call.arrays, &ConstView::isOnHost)) {
        applyOnDevice(program, queue, call, spectrum);
        return;
    }
    const StagedCall staged(call, queue);
    applyWatched(program, queue, call, staged.operands(spectrum));
    staged.download(queue);
}

} // namespace gpuconv
