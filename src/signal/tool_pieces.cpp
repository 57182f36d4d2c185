#include "signal/tool_pieces.hpp"

#include "execution/piece_shape.hpp"
#include "runtime/copier.hpp"
#include "signal/running_mean.hpp"
#include "support/fail.hpp"
#include "support/integers.hpp"

#include <gpuconv/buffer.hpp>

#include <ranges>

namespace gpuconv::signal {

namespace {

using runtime::Copy;
using runtime::HostRegion;

/// The elements of a host array that a piece has. `first` is the index of the piece's first element in the
/// whole. Where the piece reaches beyond the whole, it has zeros.
HostRegion regionOf(const ConstView& view, const Shape& whole, const Strides& strides, const ToolArray& piece,
                    const Shape& first) {
    HostRegion region{writableHostBytesOf(view), sizeOf(view.type())};
    const std::vector<std::size_t> order = memoryOrderOf(piece.strides);
    for (const std::size_t a : std::views::reverse(order)) {
        region.origin += std::max<std::int64_t>(-strides[a], 0) * (whole[a] - 1) * region.elementBytes;
        region.axes.push_back(HostRegion::Axis::of(piece.shape[a], strides[a], first[a],
                                                   std::min(piece.shape[a], whole[a] - first[a])));
    }
    return region;
}

} // namespace

/// One call. The pieces take the steps of some signals in turn, and then those of the next.
class ToolPieces::Run {
public:
    Run(const ToolPieces& pieces, const ToolArguments& arguments, const ApplyOptions& options,
        runtime::Scratch& scratch)
        : pieces_(pieces), whole_(*pieces.tool_), arguments_(arguments), options_(stateOf(options)),
          scratch_(scratch), ready_(pieces.ready()), rooms_(ready_.roomsIn(scratch)),
          cuts_(ceilDivide(whole_.steps, pieces.steps_)),
          innerCuts_(ceilDivide(whole_.lines.inner, pieces.inner_)),
          count_(cuts_ * innerCuts_ * ceilDivide(whole_.lines.outer, pieces.outer_)) {
        const auto roomFor = [&](const auto& view, std::int64_t elements) {
            using Viewed = std::decay_t<decltype(view)>;
            return view.isOnHost() ? Viewed(Buffer(ready_.engine->device, view.type(), elements).subview(0))
                                   : view;
        };
        for (int slot = 0; slot < pieces.slots_; ++slot) {
            ToolArguments& rooms =
                slots_.emplace_back(ToolArguments{{}, {}, roomFor(arguments.output, pieces.outputElements_)});
            for (const ConstView& input : arguments.inputs) {
                rooms.inputs.push_back(roomFor(input, pieces.inputElements_));
            }
        }
        if (whole_.averagesSteps && cuts_ > 1) {
            mean_.emplace(arguments.output.type(), pieces.outputElements_);
        }
    }

    void run() {
        const Device& device = ready_.engine->device;
        runtime::Conveyor{.count = count_,
                          .slots = pieces_.slots_,
                          .uploads = [&](std::int64_t piece) { return uploadsOf(piece); },
                          .work = [&](std::int64_t piece) { work(piece); },
                          .downloads = [&](std::int64_t piece) { return downloadsOf(piece); },
                          .finished = [&](std::int64_t done) { finish(done - 1); }}
            .run(device, queueFor(options_.stream, device));
    }

private:
    Tool::Cut cutOf(std::int64_t piece) const { return pieces_.cutAt(piece % cuts_ * pieces_.steps_); }
    const ToolArguments& slotOf(std::int64_t piece) const { return slots_[piece % pieces_.slots_]; }

    Shape cornerOf(std::int64_t piece, Interval time) const {
        return {piece / cuts_ / innerCuts_ * pieces_.outer_, piece / cuts_ % innerCuts_ * pieces_.inner_,
                time.low, 0};
    }

    HostRegion outputOf(std::int64_t piece) const {
        const Tool::Cut cut = cutOf(piece);
        return regionOf(arguments_.output, whole_.output.shape, whole_.output.strides, cut.tool->output,
                        cornerOf(piece, cut.output));
    }

    std::vector<Copy> uploadsOf(std::int64_t piece) const {
        const Tool::Cut cut = cutOf(piece);
        std::vector<Copy> copies;
        for (std::size_t i = 0; i < arguments_.inputs.size(); ++i) {
            if (arguments_.inputs[i].isOnHost()) {
                copies.push_back({Copy::Direction::ToDevice,
                                  regionOf(arguments_.inputs[i], whole_.input.shape, arguments_.inputStrides,
                                           cut.tool->input, cornerOf(piece, cut.input)),
                                  bindingOf(slotOf(piece).inputs[i])});
            }
        }
        return copies;
    }

    void work(std::int64_t piece) {
        const std::shared_ptr<const Tool> tool = cutOf(piece).tool;
        ready_ = ready_.withTablesOf(*tool);
        Call call{*ready_.engine,
                  ready_.tables->views,
                  {},
                  slotOf(piece).output.subview(0, tool->output.signals.size()),
                  options_.stream,
                  scratch_,
                  rooms_.ofParts,
                  rooms_.between};
        for (const ConstView& input : slotOf(piece).inputs) {
            call.inputs.push_back(input.subview(0, tool->input.signals.size()));
        }
        tool->run(call);
    }

    std::vector<Copy> downloadsOf(std::int64_t piece) const {
        if (!arguments_.output.isOnHost()) {
            return {};
        }
        return {{Copy::Direction::ToHost, mean_ ? mean_->latest() : outputOf(piece),
                 bindingOf(slotOf(piece).output)}};
    }

    void finish(std::int64_t piece) {
        if (mean_) {
            mean_->add(static_cast<double>(cutOf(piece).tool->steps) / static_cast<double>(whole_.steps),
                       piece % cuts_ == cuts_ - 1 ? std::optional(outputOf(piece)) : std::nullopt);
        }
        if (options_.report && count_ > 1) {
            options_.report(static_cast<double>(piece + 1) / static_cast<double>(count_));
        }
    }

    const ToolPieces& pieces_;
    const Tool& whole_;
    const ToolArguments& arguments_;
    const StateOf<ApplyOptions>& options_;
    runtime::Scratch& scratch_;
    ReadyTool ready_;
    ReadyTool::Rooms rooms_;
    std::int64_t cuts_; ///< Along the steps.
    std::int64_t innerCuts_;
    std::int64_t count_;
    std::vector<ToolArguments> slots_;
    std::optional<RunningMean> mean_;
};

ToolPieces::ToolPieces(std::shared_ptr<const Tool> tool, ReadyTool ready)
    : tool_(std::move(tool)), outer_(tool_->lines.outer), inner_(tool_->lines.inner), steps_(tool_->steps),
      inputElements_(tool_->input.signals.size()), outputElements_(tool_->output.signals.size()),
      ready_(std::move(ready)) {}

ToolPieces::ToolPieces(const Device& device, std::shared_ptr<const Tool> tool, Planning planning)
    : tool_(std::move(tool)), outer_(tool_->lines.outer), inner_(tool_->lines.inner), steps_(tool_->steps),
      inputElements_(0), outputElements_(0) {
    const DeviceLimits& limits = device.info().limits;
    while (arrayBytesOf(*cutAt(0).tool) > amplePieceBytes(limits) && halve(tool_->leastSteps)) {
    }
    while (!tryToPlan(device, planning)) {
        if (!halve(1)) {
            const Tool::Cut smallest = cutAt(0);
            fail(ErrorCode::LimitExceeded,
                 "the smallest piece of the signals has an input of {} bytes and an output of {}; with its "
                 "transforms it does not fit on {}, which has {} bytes, and at most {} in one buffer",
                 smallest.tool->input.bytes(), smallest.tool->output.bytes(), device.info().id,
                 limits.memoryBytes, stateOf(device).target.arrayBytes());
        }
    }
}

/// The outer axis leaves the longest runs to copy, and the inner one the shortest.
bool ToolPieces::halve(std::int64_t leastSteps) {
    std::int64_t& extent = outer_ > 1 ? outer_ : steps_ >= 2 * leastSteps ? steps_ : inner_;
    return std::exchange(extent, ceilDivide(extent, 2)) > 1;
}

Tool::Cut ToolPieces::cutAt(std::int64_t first) const {
    if (outer_ == tool_->lines.outer && inner_ == tool_->lines.inner && steps_ == tool_->steps) {
        return {tool_, {0, tool_->input.shape[2] - 1}, {0, tool_->output.shape[2] - 1}};
    }
    return tool_->cut(outer_, inner_, {first, std::min(first + steps_, tool_->steps) - 1});
}

bool ToolPieces::tryToPlan(const Device& device, Planning planning) {
    std::shared_ptr<const Tool> largest = cutAt(0).tool;
    if (!fitsOn(device, *largest, 0)) {
        return false;
    }
    Shape bounds = planning == Planning::Exact && steps_ == tool_->steps
                       ? Shape(largest->sizes().size())
                       : largest->classBounds(device.info().limits);
    inputElements_ = outputElements_ = 0;
    for (std::int64_t first = 0; first < tool_->steps; first += steps_) {
        const std::shared_ptr<const Tool> piece = cutAt(first).tool;
        inputElements_ = std::max(inputElements_, piece->input.signals.size());
        outputElements_ = std::max(outputElements_, piece->output.signals.size());
        largest = arrayBytesOf(*piece) > arrayBytesOf(*largest) ? piece : largest;
        if (steps_ < tool_->steps) {
            std::ranges::transform(bounds, piece->classBounds(device.info().limits), bounds.begin(),
                                   std::ranges::max);
        }
    }

    try {
        // Pieces that differ in their steps need variable bounds.
        ready_ = steps_ < tool_->steps ? ReadyTool(device, *largest, bounds, true)
                                       : ReadyTool::cached(device, *largest, bounds);
    } catch (const Error& error) {
        if (error.code() != ErrorCode::LimitExceeded) {
            throw;
        }
        return false;
    }
    const std::int64_t held = ready_.neededBytes();
    const bool isOnePiece = largest == tool_;
    slots_ = !isOnePiece && fitsOn(device, *largest, held + 2 * arrayBytesOf(*largest)) ? 3 : 1;
    return fitsOn(device, *largest, held);
}

void ToolPieces::run(const ToolArguments& arguments, const ApplyOptions& options,
                     runtime::Scratch& scratch) const {
    Run(*this, arguments, options, scratch).run();
}

} // namespace gpuconv::signal
