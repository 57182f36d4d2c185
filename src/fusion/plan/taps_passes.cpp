#include "fusion/plan/taps_passes.hpp"

#include "fusion/plan/finishing.hpp"

#include <algorithm>
#include <ranges>

namespace gpuconv::fusion {
namespace {

std::vector<EntryLoop::Turn> turnsOfEntries(const Problem& problem, const Storage& storage,
                                            TapsDirection direction) {
    const Line& rows = std::ranges::find(problem.axes, Channel::Row, &Axis::channel)->kernel;
    const Line& columns = std::ranges::find(problem.axes, Channel::Column, &Axis::channel)->kernel;
    const auto offsetAlong = [](const Line& line, std::int64_t index) {
        return (line.stride < 0 ? index - (line.count - 1) : index) * line.stride;
    };

    std::vector<EntryLoop::Turn> turns;
    for (int entry = 0, rank = 0; entry < problem.kernelEntries(); ++entry) {
        const bool isAbsent = storage.isMatrix && std::ranges::binary_search(problem.mix.absent, entry);
        if (!isAbsent || direction == TapsDirection::Recall) {
            const std::int64_t offset =
                offsetAlong(rows, entry / columns.count) + offsetAlong(columns, entry % columns.count);
            turns.push_back({storage.isMatrix ? entry : 0,
                             problem.kernel.isSeparate ? entry * problem.kernel.planes() : 0,
                             offset * sizeOf(problem.kernel.type),
                             isAbsent ? 0 : rank++ * storage.entryBytes()});
        }
    }
    return turns;
}

/// Its channels are a plain batch, of one entry or of all.
ArrayView tapsView(const Grid& grid, Problem problem, bool takesOneEntry, TapsDirection direction) {
    problem.kernel.isMatrix = problem.kernel.isSeparate = false;
    for (Axis& axis : problem.axes) {
        axis.kernel = takesOneEntry && axis.channel != Channel::None ? Line() : axis.kernel;

        // Lags that are a period apart hold the same tap, which is written once.
        axis.kernel.period = direction == TapsDirection::Recall ? 0 : axis.kernel.period;
    }
    return grid.kernelView(problem);
}

/// A whole spectrum before its last pass.
ArrayView spectrumView(const Storage& storage, const Grid& grid, const Progress& done) {
    ArrayView view = denseView(Slot::Spectrum, storage.type, done.bins);
    for (std::size_t g = 0; g < view.axes.size(); ++g) {
        view.axes[g].line.stride = grid.lengths[g] > 1 ? view.axes[g].line.stride : storage.axes[g].stride;
    }
    return view;
}

} // namespace

std::vector<Pass> tapsPasses(const Problem& given, const Plan& owner, TapsDirection direction,
                             const Target& target, Temporaries& temporaries, std::int64_t spectrumOffset) {
    const Adoption adoption(given, owner);
    const Problem& problem = adoption.problem;
    const Schedule& schedule = adoption.schedule;
    const Grid grid(problem, schedule.lengths, schedule.firstKind());
    const auto storage = std::make_shared<const Storage>(problem, grid, schedule);

    const bool hasOdd =
        std::ranges::any_of(problem.axes, [](const Axis& axis) { return !axis.oddEntries.empty(); });
    const bool differ = storage->isMatrix && (hasOdd || !problem.mix.absent.empty());
    const bool prepares = direction == TapsDirection::Prepare;
    const std::size_t last = schedule.passes.size() - 1;
    const bool needsWorkspace = last > 0 && (storage->isCompact || !prepares);
    const bool takesOneEntry =
        differ || problem.kernel.isSeparate || (needsWorkspace && problem.kernelEntries() > 1);

    const std::vector<Progress> progress = progressOf(grid, schedule);
    const ArrayView taps = tapsView(grid, problem, takesOneEntry, direction);
    ArrayView between = needsWorkspace ? workspaceView(problem.type, extentsAt(grid, progress[last], taps))
                                       : spectrumView(*storage, grid, progress.back());
    between.temporary = needsWorkspace ? temporaries.add(between.spanBytes()) : 0;

    const auto loop = std::make_shared<EntryLoop>(
        EntryLoop{taps.argument(), takesOneEntry ? turnsOfEntries(problem, *storage, direction)
                                                 : std::vector<EntryLoop::Turn>(1)});
    for (EntryLoop::Turn& turn : loop->turns) {
        turn.spectrumOffset += spectrumOffset;
    }

    std::vector<Pass> passes;
    const Route route{grid, problem.type, taps, between, between, taps};
    for (std::size_t p = 0; p <= last; ++p) {
        const Role role =
            prepares ? (p < last ? Role::Forward : Role::Prepare) : (p < last ? Role::Inverse : Role::Recall);
        PassWork pass = route.pass(progress[p], schedule.passes[p].factors, role);
        pass.takesOneEntry = takesOneEntry;
        for (Digit& digit : pass.digits) {
            digit.extent = digit.extent.fixed();
        }

        // Its loads may take more registers than those that the choice was made for.
        PassChoice choice = schedule.passes[p];
        choice.residentGroups = 1;
        passes.push_back(finished(std::move(pass), choice, target));
        passes.back().mapping.entryLoop = loop;
    }

    passes.back().storage = storage;
    passes.back().scale = prepares ? storage->scale : 1 / schedule.storedScale;
    if (!prepares) {
        std::ranges::reverse(passes);
    }
    passes.front().mapping.opensSlice = true;
    return passes;
}

PassSequence preparationOf(const Problem& given, const Plan& owner, const Target& target,
                           std::int64_t spectrumOffset) {
    Temporaries temporaries;
    std::vector<Pass> passes =
        tapsPasses(given, owner, TapsDirection::Prepare, target, temporaries, spectrumOffset);
    return sequenceOf(std::move(passes), temporaries);
}

} // namespace gpuconv::fusion
