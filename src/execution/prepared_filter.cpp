#include "execution/prepared_filter.hpp"

#include "execution/joined_factors.hpp"
#include "execution/staging.hpp"
#include "fusion/problem/lags.hpp"
#include "support/fail.hpp"

#include <fmt/ranges.h>

namespace gpuconv {
namespace {

/// The layout of a caller's natural spectrum. Throws `InvalidArgument` if the view's type or size is wrong,
/// or if the spec's filter cannot be set from a spectrum.
ArrayLayout checkedSpectrum(const ConstView& view, const CheckedSpec& spec, SpectrumDirection direction) {
    const fusion::Problem& problem = spec.job.problem;
    const Shape shape = spec.spectrumShape();
    const bool imports = direction == SpectrumDirection::Import;
    if (imports && !takesSpectra(problem)) {
        fail(invalid, "a spectrum cannot stand for a circular kernel that is shorter than its axis; set "
                      "transformLength to the length of that axis");
    }
    if (imports && problem.isSeparable()) {
        fail(invalid, "a spectrum cannot stand for a separable kernel; give its taps, or drop separable");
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

PreparedFilter::PreparedFilter(Device ofPlan, CheckedSpec checked, std::shared_ptr<const JobPlan> plan,
                               runtime::CompiledProgram compiled)
    : device(std::move(ofPlan)), spec(std::move(checked)), owner(std::move(plan)),
      prepare(std::move(compiled)), spectrum(allocate(device, owner->pipeline.filterBytes())) {}

void PreparedFilter::requireSet(std::string_view call) const {
    if (!isSet) {
        fail(ErrorCode::InvalidState, "{} needs a kernel; call setKernel first", call);
    }
}

void PreparedFilter::setTaps(std::span<const ConstView> views, const std::optional<Stream>& stream,
                             const runtime::CompiledProgram* lender) {
    backend::Queue& queue = queueFor(stream, device);
    const JoinedFactors joined(views, spec, device, queue);
    checkViews(joined.parts, spec.prepared, device);
    const Staged taps(joined.parts, spec.prepared, device, queue);
    auto turn = order.write(queue);
    isSet = false;
    prepare.runBorrowing(lender, queue, {.inputs = taps.bindings(), .spectrum = bindingOf(spectrum)});
    if (taps.hasCopies()) {
        turn.wait();
    }
    isSet = true;
}

void PreparedFilter::transferSpectrum(const ConstView& natural, const SpectrumOptions& options,
                                      SpectrumDirection direction) {
    const ArrayLayout layout = checkedSpectrum(natural, spec, direction);
    checkViews({&natural, 1}, layout, device);
    backend::Queue& queue = queueFor(stateOf(options).stream, device);
    auto turn = order.write(queue); // An export writes too, to its program's workspace.
    if (direction == SpectrumDirection::Export) {
        requireSet("getSpectrum");
    }

    using Order = fusion::NaturalSpectrum::Order;
    const bool isCentred = stateOf(options).centred;
    const fusion::NaturalSpectrum bins(spec.job.problem, isCentred ? Order::Centred : Order::Natural,
                                       natural.type());
    const std::tuple key{direction, isCentred, natural.type()};
    if (!transfers_.contains(key)) {
        transfers_.emplace(key, compileTransfer(device, *owner, bins, direction));
    }

    const Staged staged = direction == SpectrumDirection::Import
                              ? Staged({&natural, 1}, layout, device, queue)
                              : Staged({&natural, 1}, layout, device);
    transfers_.at(key).runBorrowing(nullptr, queue,
                                    {staged.bindings(), staged.bindings(), bindingOf(spectrum)});
    if (direction == SpectrumDirection::Export) {
        staged.download(queue);
    } else if (staged.hasCopies()) {
        turn.wait();
    }
    isSet = true;
}

} // namespace gpuconv
