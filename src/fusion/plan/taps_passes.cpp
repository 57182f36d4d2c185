#include "fusion/plan/taps_passes.hpp"

#include "fusion/plan/keeping_passes.hpp"
#include "fusion/plan/mapper.hpp"

#include <algorithm>
#include <ranges>

namespace gpuconv::fusion {
namespace {

/// The taps as the source or the sink of their passes. The channels are a plain batch there, which holds one
/// entry or all of them.
ArrayView tapsView(const Grid& grid, Problem problem, bool takesOneEntry, TapsDirection direction) {
    problem.filter.isMatrix = problem.filter.isSeparate = false;
    for (Axis& axis : problem.axes) {
        axis.filter = takesOneEntry && axis.channel != Channel::None ? Line() : axis.filter;

        // Lags that are a period apart hold the same tap, which is written once.
        axis.filter.period = direction == TapsDirection::Recall ? 0 : axis.filter.period;
    }
    return grid.filterView(problem);
}

/// The buffer of a whole (not compact) stored spectrum, as the array that the passes before the last one work
/// in.
ArrayView spectrumView(const SpectrumLayout& spectrumLayout, const Grid& grid, const Progress& done) {
    ArrayView view = denseView(BufferRole::Spectrum, spectrumLayout.type, done.bins);
    for (std::size_t g = 0; g < view.axes.size(); ++g) {
        view.axes[g].line.stride =
            grid.lengths[g] > 1 ? view.axes[g].line.stride : spectrumLayout.axes[g].stride;
    }
    return view;
}

} // namespace

std::vector<Pass> tapsPasses(const Problem& given, const Plan& owner, TapsDirection direction,
                             const Target& target, Temporaries& temporaries, std::int64_t spectrumOffset) {
    const SharedSchedule shared(given, owner);
    const Problem& problem = shared.problem;
    const Schedule& schedule = shared.schedule;
    const Grid grid(problem, schedule.lengths, schedule.firstKind());
    const auto spectrumLayout = std::make_shared<const SpectrumLayout>(problem, grid, schedule);

    const bool prepares = direction == TapsDirection::Prepare;
    const std::size_t last = schedule.passes.size() - 1;
    const bool needsWorkspace = last > 0 && (spectrumLayout->isCompact || !prepares);
    const bool takesOneEntry = takesEntriesInTurn(problem) || (needsWorkspace && problem.filterEntries() > 1);

    const std::vector<Progress> progress = progressOf(grid, schedule);
    const ArrayView taps = tapsView(grid, problem, takesOneEntry, direction);
    ArrayView between = needsWorkspace ? workspaceView(problem.type, extentsAt(grid, progress[last], taps))
                                       : spectrumView(*spectrumLayout, grid, progress.back());
    between.temporary = needsWorkspace ? temporaries.add(between.spanBytes()) : 0;

    const auto loop = std::make_shared<EntryLoop>(EntryLoop{
        taps.argument(), takesOneEntry ? turnsOfEntries(problem, direction, spectrumLayout->entryBytes())
                                       : std::vector<EntryLoop::Turn>(1)});
    for (EntryLoop::Turn& turn : loop->turns) {
        turn.spectrumOffset += spectrumOffset;
    }

    std::vector<Pass> passes;
    const PassBuilder builder{grid, problem.type, taps, between, between, taps};
    for (std::size_t p = 0; p <= last; ++p) {
        const PassRole role = prepares ? (p < last ? PassRole::Forward : PassRole::Prepare)
                                       : (p < last ? PassRole::Inverse : PassRole::Recall);
        PassWork pass = builder.pass(progress[p], schedule.passes[p].factors, role);
        pass.takesOneEntry = takesOneEntry;
        std::ranges::transform(pass.axisExtents, pass.axisExtents.begin(), &Extent::fixed);
        for (Digit& digit : pass.digits) {
            digit.extent = digit.extent.fixed();
        }

        // Loading taps may take more registers than loading the input, which the choice was made for.
        PassChoice choice = schedule.passes[p];
        choice.residentGroups = 1;
        passes.push_back(mapped(std::move(pass), choice, target));
        passes.back().mapping.entryLoop = loop;
    }

    passes.back().spectrumLayout = spectrumLayout;
    passes.back().scale = prepares ? spectrumLayout->scale : 1 / schedule.storedScale;
    if (!prepares) {
        std::ranges::reverse(passes);
    }
    passes.front().mapping.opensSlice = true;
    return passes;
}

PassSequence preparationOf(const Problem& given, const Plan& owner, const Target& target,
                           std::int64_t spectrumOffset) {
    Temporaries temporaries;
    std::vector<Pass> passes = keepingPasses(given, owner, Keeping::Keep, target);
    if (owner.spectrumLayout) {
        std::ranges::move(
            tapsPasses(given, owner, TapsDirection::Prepare, target, temporaries, spectrumOffset),
            std::back_inserter(passes));
    }
    return sequenceOf(std::move(passes), temporaries);
}

bool hasVariableChirp(const Problem& problem) {
    return std::ranges::any_of(problem.axes,
                               [](const Axis& axis) { return axis.filter.chirp.number.has_value(); });
}

void prepareChirpInEachCall(const Problem& given, Plan& plan, const Target& target,
                            Temporaries& temporaries) {
    if (!hasVariableChirp(given)) {
        return;
    }
    const Argument spectrum{BufferRole::Workspace, temporaries.add(plan.spectrumLayout->bytes)};
    plan.chirpPasses = tapsPasses(given, plan, TapsDirection::Prepare, target, temporaries);
    for (Pass& pass : plan.chirpPasses) {
        pass.spectrum = spectrum;
        pass.mapping.entryLoop = nullptr;
        for (ArrayView* view : {&pass.source, &pass.sink}) {
            if (view->role == BufferRole::Spectrum) {
                view->role = BufferRole::Workspace;
                view->temporary = spectrum.part;
            }
        }
    }
    std::ranges::find_if(plan.passes, &Pass::multiplies)->spectrum = spectrum;
}

} // namespace gpuconv::fusion
