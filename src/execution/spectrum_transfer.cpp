#include "execution/spectrum_transfer.hpp"

#include "fusion/codegen/reordering.hpp"

namespace gpuconv {

using fusion::TapsPlan;

SpectrumTransfer::SpectrumTransfer(const Device& device, const fusion::Problem& problem,
                                   const PlanInfo& owner, const fusion::NaturalSpectrum& spectrum,
                                   Direction direction)
    : direction_(direction) {
    const bool imports = direction == Direction::Import;
    if (const Target& target = stateOf(owner).target; isOnFixedGrid(problem, planOf(owner))) {
        const auto reordering = imports ? fusion::importBins : fusion::exportBins;
        reordering_.emplace(stateOf(device).open, reordering(problem, planOf(owner), spectrum, target),
                            target);
        return;
    }

    const fusion::Problem dense = withDenseTaps(problem);
    const fusion::Job transform{imports ? spectrumToTaps(dense, spectrum) : tapsToSpectrum(dense, spectrum)};
    CompiledPlan plan =
        compileAccepted(device, [&](const Target& target) { return makePlan(transform, target); });
    plan.allocateWorkspace();

    const TapsPlan storage(dense, planOf(owner),
                           imports ? TapsPlan::Direction::Prepare : TapsPlan::Direction::Recall,
                           stateOf(owner).target);
    throughTaps_ = {CompiledTaps(device, storage), std::move(plan),
                    allocate(device, elementsOf(dense, fusion::kernelArray) * sizeOf(dense.kernel.type))};
}

void SpectrumTransfer::run(backend::Queue& queue, backend::Binding natural, backend::Binding stored) {
    if (reordering_) {
        runtime::Bindings bound;
        bound[fusion::Slot::Kernel] = {&natural, 1};
        bound[fusion::Slot::Spectrum] = {&stored, 1};
        reordering_->enqueue(queue, bound, std::array<std::int64_t, 1>{});
    } else if (throughTaps_) {
        auto& [storage, transform, scratch] = *throughTaps_;
        const std::array taps{bindingOf(scratch)};
        if (direction_ == Direction::Import) {
            transform.apply(queue, {{&natural, 1}, taps});
            storage.run(queue, taps, stored, transform.workspace());
        } else {
            storage.run(queue, taps, stored, transform.workspace());
            transform.apply(queue, {taps, {&natural, 1}});
        }
    }
}

} // namespace gpuconv
