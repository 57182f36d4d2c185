#include "execution/streaming.hpp"

#include "execution/piece_walk.hpp"
#include "execution/staging.hpp"
#include "runtime/copier.hpp"
#include "support/fail.hpp"

#include <gpuconv/buffer.hpp>

#include <list>
#include <map>

namespace gpuconv {

namespace {

using runtime::Copy;
using runtime::HostRegion;
using Follows = PieceWalk::Follows;

/// One part of a caller's array, on its way through the device.
struct Flow {
    ConstView view;
    const ArrayLayout* whole = nullptr;
    const VariableLayout* planned = nullptr;
    Follows follows = Follows::Output;
    bool isRead = false;
    bool isWritten = false;

    std::vector<View> buffers;    ///< One for each slot.
    std::vector<HostRegion> held; ///< What each of those was last filled with.
};

/// A host copy of an array that the caller has on the device, for as long as a call cuts it into pieces.
struct Fetched {
    ConstView source;
    std::vector<std::byte> bytes;
    bool isWritten = false;
};

/// Whether the outputs of a piece overwrite only the samples at their own positions. In place, a transform's
/// two arrays may lie differently.
bool overwritesOnlyOwnPositions(const CheckedSpec& piece, const CheckedCall& call) {
    const ArrayLayout input = withRank(call.inputLayout(), call.outputLayout().shape.size());
    const ArrayLayout& output = call.outputLayout();
    if (input.shape == output.shape && input.strides == output.strides &&
        sizeOf(input.type) == sizeOf(output.type)) {
        return true;
    }
    return std::ranges::all_of(piece.pieceAxes, [&](const PieceAxis& cut) {
        const std::int64_t bytes = input.strides[cut.axis] * sizeOf(input.type);
        return cut.axis == 0 && bytes == output.strides[0] * sizeOf(output.type) &&
               std::max(input.firstItems(1).spanBytes(), output.firstItems(1).spanBytes()) <= bytes;
    });
}

class Streaming {
public:
    Streaming(const CompiledJob& job, const CheckedSpec& piece, const PieceFilter& filter,
              backend::Queue& queue, const CheckedCall& call)
        : job_(job), spec_(piece), device_(call.device()), queue_(queue), call_(call), walk_(spec_, call),
          slots_(walk_.count() > 1 ? job.plan->slots : 1) {
        addOperands();
        addArrays();
        if (const auto* const taps = std::get_if<const HostTaps*>(&filter)) {
            taps_ = add((*taps)->parts, (*taps)->layout, spec_.prepared, Follows::Filter, true, false);
            spectrum_ = bindingOf(owned_.emplace_back(allocate(device_, job.plan->pipeline.filterBytes())));
        } else if (const auto* const shared = std::get_if<backend::Binding>(&filter)) {
            spectrum_ = *shared;
        }
        const std::int64_t bytes = job.workspaceBytes();
        if (const std::optional<View>& given = call.workspace;
            given && sizeInBytes(*given) >= bytes && !given->isOnHost()) {
            workspace_ = given;
        } else if (bytes > 0) {
            workspace_ = allocate(device_, bytes);
        }
    }

    void run(const std::function<void(double)>& report) {
        conveyor_ = {.count = walk_.count(),
                     .slots = slots_,
                     .uploads = [&](std::int64_t piece) { return uploadsOf(piece); },
                     .work = [&](std::int64_t piece) { work(piece); },
                     .downloads = [&](std::int64_t piece) { return downloadsOf(piece); },
                     .finished =
                         [&](std::int64_t done) {
                             releaseDelayed(conveyor_.uploadedBefore(done - 1));
                             if (report && walk_.count() > 1) {
                                 report(static_cast<double>(done) / static_cast<double>(walk_.count()));
                             }
                         }};
        conveyor_.run(device_, queue_);

        for (const auto& [array, staged] : staged_) {
            if (call_.writes(array)) {
                staged.download(queue_);
            }
        }
        for (const auto& [source, bytes, isWritten] : fetched_) {
            if (isWritten) {
                queue_.upload(bytes, bindingOf(source));
            }
        }
    }

private:
    /// The numbers of the flows of an array's parts, with -1 for a part that is not read.
    using Parts = std::vector<int>;

    Parts add(std::span<const ConstView> views, const ArrayLayout& whole, const VariableLayout& planned,
              Follows follows, bool isRead, bool isWritten) {
        fusion::CallNumbers first = walk_.numbersOf(0);
        const std::int64_t elements = denseLayoutOf(planned, first).elements();
        Parts parts(views.size(), -1);
        for (std::size_t part = 0; part < views.size(); ++part) {
            if (whole.isRead(part)) {
                parts[part] = static_cast<int>(flows_.size());
                Flow& flow =
                    flows_.emplace_back(Flow{views[part], &whole, &planned, follows, isRead, isWritten});
                std::generate_n(std::back_inserter(flow.buffers), slots_,
                                [&] { return Buffer(device_, whole.type, elements).subview(0); });
                flow.held.resize(slots_);
            }
        }
        return parts;
    }

    ConstView fetch(const ConstView& view, const ArrayLayout& layout, bool isWritten) {
        const std::int64_t elements = layout.offset + layout.span();
        Fetched& copy = fetched_.emplace_back(
            Fetched{view, std::vector<std::byte>(elements * sizeOf(layout.type)), isWritten});
        if (view.isOnHost()) {
            std::copy_n(hostBytesOf(view), copy.bytes.size(), copy.bytes.begin());
        } else {
            queue_.download(bindingOf(view), copy.bytes);
        }
        return {copy.bytes.data(), layout.type, elements};
    }

    void addOperands() {
        std::vector<ConstView> inputs(call_.inputs.begin(), call_.inputs.end());
        delays_ = call_.isInPlace && walk_.count() > 1;
        if (delays_ && !overwritesOnlyOwnPositions(spec_, call_)) {
            std::ranges::transform(inputs, inputs.begin(), [&](const ConstView& view) {
                return fetch(view, call_.inputLayout(), false);
            });
            delays_ = false;
        }
        const std::shared_ptr<const fusion::Function>& store = spec_.job.problem.output.function;
        inputs_ = add(inputs, call_.inputLayout(), spec_.applied, Follows::Input, true, false);
        outputs_ = add(call_.outputs, call_.outputLayout(), spec_.output, Follows::Output,
                       store && store->keepsOutput(), true);
    }

    void addArrays() {
        for (std::size_t a = 0; a < call_.arrays.size(); ++a) {
            const Signature::Array& array = spec_.signature.arrays[a];
            const ArrayLayout& layout = call_.arrayLayout(a);
            if (!array.followsPieces) {
                staged_.try_emplace(a, std::span(&call_.arrays[a], 1), layout, device_, queue_);
                arrays_.push_back(-1);
                continue;
            }
            const ConstView view = call_.arrays[a].isOnHost()
                                       ? call_.arrays[a]
                                       : fetch(call_.arrays[a], layout, call_.writes(a));
            const Follows follows = array.hook == "onLoad" ? Follows::Input : Follows::Output;
            arrays_.push_back(add({&view, 1}, layout, array.layout, follows, true, call_.writes(a)).front());
        }
    }

    /// An array's layout in the piece with these numbers, to which it adds the strides.
    ArrayLayout denseLayoutOf(const VariableLayout& planned, fusion::CallNumbers& numbers) const {
        ArrayLayout layout = planned.inCall(numbers);
        const bool itemsAreOutermost =
            layout.hasFirstAxis && layout.strides.front() * layout.shape.front() == layout.elements();
        return spec_.batch && itemsAreOutermost && &planned != &spec_.prepared
                   ? layout.firstItems(numbers[fusion::itemsNumber])
                   : layout;
    }

    HostRegion regionOf(const Flow& flow, std::int64_t piece) const {
        fusion::CallNumbers numbers = walk_.numbersOf(piece);
        return walk_.regionOf(piece, flow.follows, flow.view, *flow.whole, *flow.planned,
                              denseLayoutOf(*flow.planned, numbers));
    }

    std::vector<Copy> uploadsOf(std::int64_t piece) {
        std::vector<Copy> copies;
        const std::size_t slot = piece % slots_;
        for (Flow& flow : flows_) {
            if (HostRegion region = regionOf(flow, piece);
                flow.isRead && (flow.isWritten || region != flow.held[slot])) {
                flow.held[slot] = region;
                copies.push_back(
                    {Copy::Direction::ToDevice, std::move(region), bindingOf(flow.buffers[slot])});
            }
        }
        return copies;
    }

    void work(std::int64_t piece) {
        const auto bindingsOf = [&](const Parts& parts) {
            std::vector<backend::Binding> bindings(parts.size());
            std::ranges::transform(parts, bindings.begin(), [&](int flow) {
                return flow < 0 ? backend::Binding() : bindingOf(flows_[flow].buffers[piece % slots_]);
            });
            return bindings;
        };
        fusion::CallNumbers numbers = walk_.numbersOf(piece);
        for (const VariableLayout* layout : {&spec_.applied, &spec_.prepared}) {
            layout->inCall(numbers);
        }
        for (const Signature::Array& array : spec_.signature.arrays) {
            array.layout.inCall(numbers);
        }
        ArrayLayout output = spec_.output.inCall(numbers);
        output = spec_.batch ? output.firstItems(numbers[fusion::itemsNumber]) : output;

        const auto someTaps = std::ranges::find_if(taps_, [](int flow) { return flow >= 0; });
        const HostRegion taps = someTaps == taps_.end() ? HostRegion() : regionOf(flows_[*someTaps], piece);
        if (job_.prepare && std::exchange(prepared_, taps) != taps) {
            job_.prepare->run(queue_, {.inputs = bindingsOf(taps_),
                                       .spectrum = spectrum_,
                                       .workspace = workspace_,
                                       .numbers = numbers});
        }

        std::vector<backend::Binding> arrays = bindingsOf(arrays_);
        for (const auto& [array, staged] : staged_) {
            arrays[array] = staged.bindings().front();
        }
        runWatched(job_.apply, device_, queue_, spec_.job.problem, output,
                   {bindingsOf(inputs_), bindingsOf(outputs_), spectrum_, workspace_, arrays, numbers,
                    call_.itemTable});
    }

    /// In place, an output waits in host memory until the last piece that reads its positions has been
    /// uploaded.
    std::vector<Copy> downloadsOf(std::int64_t piece) {
        std::vector<Copy> copies;
        const std::int64_t lastReader = delays_ ? walk_.lastReaderOf(piece) : 0;
        for (const Flow& flow : flows_) {
            if (!flow.isWritten) {
                continue;
            }
            HostRegion region = regionOf(flow, piece);
            if (flow.planned == &spec_.output && lastReader > conveyor_.uploadedBefore(piece)) {
                const std::vector<std::byte>& bytes =
                    delayed_.emplace(lastReader, std::pair(region, std::vector<std::byte>(region.bytes())))
                        ->second.second;
                region = HostRegion::ofBytes(bytes.data(), std::ssize(bytes));
            }
            copies.push_back(
                {Copy::Direction::ToHost, std::move(region), bindingOf(flow.buffers[piece % slots_])});
        }
        return copies;
    }

    void releaseDelayed(std::int64_t uploaded) {
        for (; !delayed_.empty() && delayed_.begin()->first <= uploaded; delayed_.erase(delayed_.begin())) {
            const auto& [region, bytes] = delayed_.begin()->second;
            region.scatter(0, bytes);
        }
    }

    const CompiledJob& job_;
    const CheckedSpec& spec_;
    const Device& device_;
    backend::Queue& queue_;
    const CheckedCall& call_;
    PieceWalk walk_;
    int slots_;
    runtime::Conveyor conveyor_;

    std::vector<Flow> flows_;
    Parts inputs_;
    Parts outputs_;
    Parts taps_;
    Parts arrays_;
    std::map<std::size_t, Staged> staged_; ///< The further arrays that stay whole.
    std::list<Fetched> fetched_;

    std::vector<View> owned_;
    backend::Binding spectrum_;
    std::optional<View> workspace_;
    std::optional<HostRegion> prepared_; ///< The taps that the spectrum was last prepared from.

    bool delays_ = false;
    std::multimap<std::int64_t, std::pair<HostRegion, std::vector<std::byte>>>
        delayed_; ///< By their last reader.
};

} // namespace

void applyInPieces(const CompiledJob& job, const PieceFilter& filter, backend::Queue& queue,
                   const CheckedCall& call, const ApplyOptions& options) {
    if (!allOnHost(call.inputs) || !allOnHost(call.outputs)) {
        const DeviceInfo& device = call.device().info();
        const std::int64_t arrayBytes = stateOf(call.device()).target.arrayBytes();
        fail(ErrorCode::LimitExceeded,
             "the input of {} bytes, the output of {} and the plan do not fit on {}, which has {} and at "
             "most {} in one buffer{}; give both in host memory, or plan a smaller batch",
             call.inputLayout().spanBytes() * call.inputLayout().parts,
             call.outputLayout().spanBytes() * call.outputLayout().parts, device.id,
             device.limits.memoryBytes, arrayBytes,
             arrayBytes < device.limits.allocationBytes
                 ? " without int64 (on Vulkan, shaderInt64 and bufferDeviceAddress)"
                 : "");
    }
    const CheckedSpec& piece = job.plan->piece.value(); // NOLINT(bugprone-unchecked-optional-access)
    Streaming(job, piece, filter, queue, call).run(stateOf(options).report);
}

} // namespace gpuconv
