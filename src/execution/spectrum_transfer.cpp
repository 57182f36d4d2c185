#include "execution/spectrum_transfer.hpp"

#include "fusion/codegen/lowering.hpp"
#include "fusion/codegen/reordering.hpp"
#include "fusion/plan/taps_passes.hpp"

namespace gpuconv {

runtime::CompiledProgram compileTransfer(const Device& device, const JobPlan& owner,
                                         const fusion::NaturalSpectrum& spectrum,
                                         SpectrumDirection direction) {
    const bool imports = direction == SpectrumDirection::Import;
    const fusion::Plan& stored = owner.pipeline.main();
    if (isOnFixedGrid(owner.problem, stored)) {
        const auto reordering = imports ? fusion::importBins : fusion::exportBins;
        return {device, reordering(owner.problem, stored, spectrum, owner.pipeline.target)};
    }

    fusion::Problem dense = withDenseTaps(owner.problem);
    fusion::Job transform;
    dense.filter.temporary =
        transform.temporaries.add(elementsOf(dense, fusion::filterArray) * sizeOf(dense.filter.type));
    transform.problem = imports ? spectrumToTaps(dense, spectrum) : tapsToSpectrum(dense, spectrum);

    const auto compile = [&](const std::shared_ptr<const JobPlan>& plan) {
        fusion::Temporaries temporaries = plan->pipeline.temporaries;
        const std::vector<fusion::Pass> taps = tapsPasses(
            dense, stored, imports ? fusion::TapsDirection::Prepare : fusion::TapsDirection::Recall,
            owner.pipeline.target, temporaries);

        fusion::PassSequence sequence = plan->pipeline.sequence();
        sequence.passes.insert(imports ? sequence.passes.end() : sequence.passes.begin(), taps.begin(),
                               taps.end());
        sequence.workspace = placeTemporaries(sequence.passes, temporaries);
        return runtime::CompiledProgram(device, lower(sequence, "spectrum"));
    };
    return compileAccepted(
        device, [&](const Target& target) { return makePlan(transform, target); }, compile);
}

} // namespace gpuconv
