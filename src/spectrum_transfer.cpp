#include "spectrum_transfer.hpp"

#include "fusion/reordering.hpp"

namespace gpuconv {

using detail::Access;
using fusion::TapsPlan;

SpectrumTransfer::SpectrumTransfer(const Device& device, const fusion::Problem& problem,
                                   const PlanInfo& owner, const fusion::NaturalSpectrum& spectrum,
                                   Direction direction)
    : direction_(direction) {
    const bool imports = direction == Direction::Import;
    if (const Target& target = Access::state(owner).target; isOnFixedGrid(problem, planOf(owner))) {
        const auto reordering = imports ? fusion::importBins : fusion::exportBins;
        reordering_.emplace(Access::state(device).open, reordering(problem, planOf(owner), spectrum, target),
                            target.dialect);
        return;
    }

    const fusion::Problem dense = withDenseTaps(problem);
    const fusion::Problem transform =
        imports ? spectrumToTaps(dense, spectrum) : tapsToSpectrum(dense, spectrum);
    CompiledProblem compiled = CompiledProblem::on(
        device, transform, [&](const Target& target) { return makePlan(transform, target); });
    compiled.plan.allocateWorkspace();

    const View chirp = allocate(device, compiled.plan.info().kernelBytes());
    backend::Queue& queue = Access::backend(device).queue();
    compiled.prepare.run(queue, {}, Access::binding(chirp));
    queue.wait();

    throughTaps_ = {CompiledTaps(device, dense, owner,
                                 imports ? TapsPlan::Direction::Prepare : TapsPlan::Direction::Recall),
                    std::move(compiled.plan),
                    allocate(device, elementsOf(dense, fusion::kernelArray) * sizeOf(dense.kernel.type)),
                    chirp};
}

void SpectrumTransfer::run(backend::Queue& queue, backend::Binding natural, backend::Binding stored) {
    if (reordering_) {
        runtime::Bindings bound;
        bound[fusion::Slot::Kernel] = {&natural, 1};
        bound[fusion::Slot::Spectrum] = {&stored, 1};
        reordering_->enqueue(queue, bound, 0);
    } else if (throughTaps_) {
        auto& [storage, transform, scratch, chirp] = *throughTaps_;
        const std::array taps{Access::binding(scratch)};
        if (direction_ == Direction::Import) {
            transform.apply(queue, {{&natural, 1}, taps, Access::binding(chirp)});
            storage.run(queue, taps, stored, transform.workspace());
        } else {
            storage.run(queue, taps, stored, transform.workspace());
            transform.apply(queue, {taps, {&natural, 1}, Access::binding(chirp)});
        }
    }
}

} // namespace gpuconv
