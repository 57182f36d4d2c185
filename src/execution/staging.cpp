#include "execution/staging.hpp"

#include "execution/output_watch.hpp"
#include "runtime/copier.hpp"

#include <gpuconv/buffer.hpp>

#include <algorithm>
#include <utility>

namespace gpuconv {

namespace {

/// The stretches of an array's span that hold its elements, with its wide gaps between them.
struct Islands {
    explicit Islands(const ArrayLayout& layout) : each(layout) {
        // A narrower gap is quicker to copy than to skip.
        constexpr std::int64_t leastGapBytes = 16 << 10;
        std::int64_t reach = 1;
        for (const std::size_t a : memoryOrderOf(layout.strides)) {
            const std::int64_t step = std::abs(layout.strides[a]);
            if (starts.size() == 1 && (step - reach) * sizeOf(layout.type) < leastGapBytes) {
                reach += (layout.shape[a] - 1) * step;
            } else if (step > 0) {
                if (layout.shape[a] > layout.span() / reach / std::ssize(starts)) {
                    *this =
                        Islands(layout, layout.offset); // Its axes overlap, as those of sliding windows do.
                    return;
                }
                repeat(std::exchange(each.shape[a], 1), step);
            }
        }
    }

    ArrayLayout each;
    std::vector<std::int64_t> starts{each.offset};

private:
    Islands(ArrayLayout whole, std::int64_t start) : each(std::move(whole)), starts{start} {}

    void repeat(std::int64_t count, std::int64_t step) {
        const std::size_t before = starts.size();
        for (std::size_t i = before; i < before * count; ++i) {
            starts.push_back(starts[i - before] + step);
        }
    }
};

} // namespace

Staged::Staged(std::span<const ConstView> parts, const ArrayLayout& layout, const Device& device)
    : parts_(parts), layout_(layout), device_(device), bindings_(parts.size()) {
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
    std::vector<runtime::Copy> uploads;
    for (const auto& [part, room] : copies_) {
        const Islands islands(layout);
        for (const std::int64_t start : islands.starts) {
            uploads.push_back({runtime::Copy::Direction::ToDevice,
                               runtime::HostRegion::ofBytes(hostBytesOf(parts[part].subview(start)),
                                                            islands.each.spanBytes()),
                               bindingOf(room.subview(start))});
        }
    }
    runtime::Copier(device, queue).copy(uploads);
}

Staged::Staged(std::span<const ConstView> parts, const Staged& other)
    : parts_(parts), layout_(other.layout_), device_(other.device_), bindings_(other.bindings_),
      copies_(other.copies_) {}

void Staged::download(backend::Queue& queue) const {
    runtime::Copier copier(device_, queue);
    for (const auto& [part, room] : copies_) {
        const Islands islands(layout_);
        const ArrayLayout& each = islands.each;
        std::vector<std::byte> withGaps(each.elements() == each.span() ? 0 : each.spanBytes());
        for (const std::int64_t start : islands.starts) {
            std::byte* const to = writableHostBytesOf(parts_[part].subview(start));
            copier.copy(std::array{runtime::Copy{
                runtime::Copy::Direction::ToHost,
                runtime::HostRegion::ofBytes(withGaps.empty() ? to : withGaps.data(), each.spanBytes()),
                bindingOf(room.subview(start))}});
            if (!withGaps.empty()) {
                copyElements(each, withGaps.data(), to);
            }
        }
    }
}

bool hasHostArrays(const CheckedCall& call) {
    return std::ranges::any_of(call.inputs, &ConstView::isOnHost) ||
           std::ranges::any_of(call.outputs, &ConstView::isOnHost) ||
           std::ranges::any_of(call.arrays, &ConstView::isOnHost);
}

void runWatched(const runtime::CompiledProgram& program, const Device& device, backend::Queue& queue,
                const fusion::Problem& problem, const ArrayLayout& output,
                const runtime::Operands& operands) {
    const bool isWatched = device.info().kind == DeviceKind::Interpreter &&
                           !(problem.output.function && problem.output.function->keepsOutput());
    if (!isWatched) {
        program.run(queue, operands);
        return;
    }
    const OutputWatch watch(device, operands.outputs, output, problem.inPlace);
    program.run(queue, operands);
    watch.check();
}

namespace {

/// Runs a call whose arrays are all in device memory. This is the usual case, and it allocates nothing.
void applyOnDevice(const runtime::CompiledProgram& program, backend::Queue& queue, const CheckedCall& call,
                   backend::Binding spectrum) {
    std::array<backend::Binding, mostViews> room;
    std::span<backend::Binding> free = room;
    const auto bind = [&](std::span<const ConstView> views) {
        std::ranges::transform(views, free.begin(), bindingOf);
        return std::exchange(free, free.subspan(views.size())).first(views.size());
    };
    runWatched(program, call.device(), queue, call.problem(), call.outputLayout(),
               {bind(call.inputs), bind(call.outputs), spectrum, call.workspace, bind(call.arrays),
                call.numbers, call.itemTable});
}

/// Stages a call's output. A convolution in place reuses the input's buffers, since the device may have room
/// for only one array. The old output is uploaded only if an operation may read it or leave some of it.
Staged outputOf(const CheckedCall& call, const Staged& input, backend::Queue& queue) {
    const fusion::Problem& problem = call.problem();
    const Device& device = call.device();
    const bool keepsOutput = std::ranges::any_of(call.outputs, &ConstView::isOnHost) &&
                             problem.output.function && problem.output.function->keepsOutput();
    const bool reuses = problem.inPlace && !problem.isTransform() && !keepsOutput && !call.outputs.empty() &&
                        call.inputs.size() == call.outputs.size() && allOnHost(call.inputs) &&
                        allOnHost(call.outputs);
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
    return {input_.bindings(), output_.bindings(), spectrum,       call_.workspace,
            bindings_,         call_.numbers,      call_.itemTable};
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
    if (!hasHostArrays(call)) {
        applyOnDevice(program, queue, call, spectrum);
        return;
    }
    const StagedCall staged(call, queue);
    runWatched(program, call.device(), queue, call.problem(), call.outputLayout(), staged.operands(spectrum));
    staged.download(queue);
}

} // namespace gpuconv
