#include <gpuconv/prepared_kernel.hpp>

#include "execution/kernel_state.hpp"
#include "execution/staging.hpp"
#include "fusion/problem/lags.hpp"
#include "support/fail.hpp"

#include <gpuconv/convolution.hpp>

#include <fmt/ranges.h>

namespace gpuconv {
namespace {

using Direction = SpectrumTransfer::Direction;

ArrayLayout checkedSpectrum(const ConstView& view, const CheckedSpec& spec, Direction direction) {
    const fusion::Problem& problem = spec.job.problem;
    const Shape shape = spec.spectrumShape();
    const bool imports = direction == Direction::Import;
    if (imports && !takesSpectra(problem)) {
        fail(invalid, "a spectrum cannot stand for a circular kernel that is shorter than its axis; set "
                      "transformLength to the length of that axis");
    }
    if (view.type() != problem.type && (!imports || view.type() != realOf(problem.type))) {
        fail(invalid, "the spectrum is {}, but the plan's arithmetic is {}", nameOf(view.type()),
             nameOf(problem.type));
    }

    ArrayLayout layout{"spectrum", view.type(), shape, denseStrides(shape)};
    if (view.size() != layout.elements()) {
        fail(invalid, "the spectrum has {} elements, but the expected shape {} has {}", view.size(), shape,
             layout.elements());
    }
    return layout;
}

} // namespace

PreparedKernel::State::State(CheckedSpec checked, const CompiledPlan& plan, CompiledTaps compiled)
    : device(plan.device()), spec(std::move(checked)), owner(plan.info()), prepare(std::move(compiled)),
      spectrum(allocate(device, owner.kernelBytes())) {}

void PreparedKernel::State::requireSet(std::string_view call) const {
    if (!isSet) {
        fail(ErrorCode::InvalidState, "{} needs a kernel; call setKernel first", call);
    }
}

void PreparedKernel::State::setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream,
                                    const CompiledPlan* lender) {
    checkViews(parts, spec.prepared, device);
    backend::Queue& queue = queueFor(stream, device);

    const Staged taps(parts, spec.prepared, device, queue);
    auto turn = order.write(queue);
    isSet = false;
    if (lender != nullptr) {
        prepare.run(queue, taps.bindings(), bindingOf(spectrum), *lender);
    } else {
        prepare.run(queue, taps.bindings(), bindingOf(spectrum));
    }
    if (taps.hasCopies()) {
        turn.wait();
    }
    isSet = true;
}

void PreparedKernel::State::transferSpectrum(const ConstView& natural, const SpectrumOptions& options,
                                             Direction direction) {
    const ArrayLayout layout = checkedSpectrum(natural, spec, direction);
    checkViews({&natural, 1}, layout, device);
    backend::Queue& queue = queueFor(stateOf(options).stream, device);
    auto turn = order.write(queue); // An export writes too: to the memory of its transfer.
    if (direction == Direction::Export) {
        requireSet("getSpectrum");
    }

    using Order = fusion::NaturalSpectrum::Order;
    const bool isCentred = stateOf(options).centred;
    const fusion::NaturalSpectrum bins(spec.job.problem, isCentred ? Order::Centred : Order::Natural,
                                       natural.type());
    SpectrumTransfer& transfer = transfers_
                                     .try_emplace({direction, isCentred, natural.type()}, device,
                                                  spec.job.problem, owner, bins, direction)
                                     .first->second;

    const Staged staged = direction == Direction::Import ? Staged({&natural, 1}, layout, device, queue)
                                                         : Staged({&natural, 1}, layout, device);
    transfer.run(queue, staged.bindings().front(), bindingOf(spectrum));
    if (direction == Direction::Export) {
        staged.download(queue);
    } else if (staged.hasCopies()) {
        turn.wait();
    }
    isSet = true;
}

PreparedKernel::PreparedKernel(std::shared_ptr<State> state) : state_(std::move(state)) {}

PreparedKernel::PreparedKernel(const Device& device, const ConvolutionSpec& spec)
    : PreparedKernel(Convolution(device, ConvolutionSpec(spec).callerWorkspace()).kernel()) {}

PreparedKernel& PreparedKernel::setTaps(const ConstView& taps) & {
    state_->setTaps({&taps, 1}, std::nullopt);
    return *this;
}

PreparedKernel& PreparedKernel::setTaps(const ConstView& taps, const Stream& stream) & {
    state_->setTaps({&taps, 1}, stream);
    return *this;
}

PreparedKernel& PreparedKernel::setTaps(const std::vector<ConstView>& entries) & {
    state_->setTaps(entries, std::nullopt);
    return *this;
}

PreparedKernel& PreparedKernel::setTaps(const std::vector<ConstView>& entries, const Stream& stream) & {
    state_->setTaps(entries, stream);
    return *this;
}

PreparedKernel& PreparedKernel::setSpectrum(const ConstView& spectrum, const SpectrumOptions& options) & {
    state_->transferSpectrum(spectrum, options, Direction::Import);
    return *this;
}

void PreparedKernel::getSpectrum(const View& spectrum, const SpectrumOptions& options) const {
    state_->transferSpectrum(spectrum, options, Direction::Export);
}

} // namespace gpuconv
