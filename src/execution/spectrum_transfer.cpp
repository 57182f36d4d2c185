#include "execution/spectrum_transfer.hpp"

#include "fusion/codegen/lowering.hpp"
#include "fusion/codegen/reordering.hpp"
#include "fusion/plan/keeping_passes.hpp"
#include "fusion/plan/taps_passes.hpp"

namespace gpuconv {

runtime::CompiledProgram compileTransfer(const Device& device, const JobPlan& owner,
                                         const fusion::NaturalSpectrum& spectrum,
                                         SpectrumDirection direction) {
    const bool imports = direction == SpectrumDirection::Import;
    const fusion::Plan& stored = owner.pipeline.main();
    const Target& target = owner.pipeline.target;
    const bool isDirect = !stored.spectrumLayout;
    const std::vector<fusion::Pass> forgetting =
        imports && !isDirect ? keepingPasses(owner.problem, stored, fusion::Keeping::Forget, target)
                             : std::vector<fusion::Pass>();
    if (!isDirect && isOnFixedGrid(owner.problem, stored)) {
        const auto reordering = imports ? fusion::importBins : fusion::exportBins;
        fusion::Program program = reordering(owner.problem, stored, spectrum, target);
        if (!forgetting.empty()) {
            program.launches.push_back(lower(sequenceOf(forgetting, {}), "forget").launches.front());
        }
        return {device, program};
    }

    fusion::Problem dense = withDenseTaps(owner.problem);
    fusion::Job transform;
    dense.filter.temporary =
        transform.temporaries.add(elementsOf(dense, fusion::filterArray) * sizeOf(dense.filter.type));
    transform.problem = imports ? spectrumToTaps(dense, spectrum) : tapsToSpectrum(dense, spectrum);

    const auto compile = [&](const std::shared_ptr<const JobPlan>& plan) {
        fusion::Temporaries temporaries = plan->pipeline.temporaries;
        std::vector<fusion::Pass> taps =
            isDirect ? keepingPasses(dense, stored, imports ? fusion::Keeping::Keep : fusion::Keeping::Recall,
                                     target)
                     : tapsPasses(dense, stored,
                                  imports ? fusion::TapsDirection::Prepare : fusion::TapsDirection::Recall,
                                  target, temporaries);
        taps.insert(taps.end(), forgetting.begin(), forgetting.end());

        fusion::PassSequence sequence = plan->pipeline.sequence();
        sequence.passes.insert(imports ? sequence.passes.end() : sequence.passes.begin(), taps.begin(),
                               taps.end());
        sequence.workspace = placeTemporaries(sequence.passes, temporaries);
        return runtime::CompiledProgram(device, lower(sequence, "spectrum"));
    };
    return compileAccepted(
        device, [&](const Target& within) { return makePlan(transform, within); }, compile);
}

} // namespace gpuconv
