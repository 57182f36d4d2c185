#include "fusion/plan/keeping_passes.hpp"

#include "fusion/plan/entry_turns.hpp"
#include "fusion/plan/mapper.hpp"

#include <cmath>

namespace gpuconv::fusion {

namespace {

/// The problem with the channels of its filter as a plain batch, which holds one entry or all of them.
Problem withPlainChannels(Problem problem, bool takesOneEntry) {
    problem.mix.absent.resize(problem.filter.isMatrix ? problem.mix.absent.size() : 0);
    problem.filter.isMatrix = problem.filter.isSeparate = false;
    for (Axis& axis : problem.axes) {
        axis.filter = takesOneEntry && axis.channel != Channel::None ? Line() : axis.filter;
    }
    return problem;
}

/// The kept filter with all its stored entries along the axis of rows.
Problem withEntriesInARow(const KeptTaps& copy, Problem kept) {
    for (Axis& axis : kept.axes) {
        if (axis.channel != Channel::None) {
            const Line entries =
                Line::plain(copy.problem.storedEntries(), copy.entryBytes / sizeOf(kept.filter.type));
            axis.filter = axis.channel == Channel::Row ? entries : Line();
        }
    }
    return kept;
}

/// The problem whose filter is just the factor along one axis, with the other convolved axes left out.
Problem withOneFactor(Problem problem, std::size_t factor) {
    for (std::size_t a = 0; a < problem.axes.size(); ++a) {
        Line& line = problem.axes[a].filter;
        line = line.factorStart && a != factor ? Line() : line;
    }
    return problem;
}

/// A grid with a position for each element of the problem's filter.
Grid gridOfTaps(Problem problem) {
    for (Axis& axis : problem.axes) {
        axis.kind = axis.isConvolved() ? Axis::Kind::Convolved : Axis::Kind::Batch;
        axis.extent = {axis.filter.count};
        axis.input = {};
        axis.output = Line::plain(axis.filter.count, 0);
    }
    problem.input = problem.output = {problem.type};
    problem.onSpectrum = nullptr;
    problem.isReal = problem.inPlace = false;
    return directGrid(std::move(problem));
}

/// The pass that gives each element of the filter of `to` the same term of the filter of `from`.
PassWork copyOfTaps(const Problem& from, BufferRole fromRole, const Problem& to, BufferRole toRole) {
    const Grid grid = gridOfTaps(to);
    ArrayView source = grid.viewOf(from, filterArray, fromRole);
    ArrayView sink = grid.viewOf(to, filterArray, toRole);
    for (std::size_t a = 0; a < to.axes.size(); ++a) {
        if (Line line = to.axes[a].filter; to.axes[a].isConvolved()) {
            line.flips = false;
            line.period = 0;
            const Lattice terms(line, line.support);
            source.axes[a] = terms.mapOnto(from.axes[a].filter);
            sink.axes[a] = terms.mapOnto(line);
        }
    }
    grid.setSteps(source, from);
    const Factor none{grid.firstAxis, {}};
    const PassBuilder builder{grid, to.type, sink, {}, {}, sink};
    PassWork work = builder.pass(Progress(grid.lengths), {&none, 1}, PassRole::Copy);
    work.source = std::move(source);
    return work;
}

/// The filter that `work` copies into the kept one.
Problem sourceFor(Keeping work, const Problem& taps, const Problem& kept) {
    Problem source = work == Keeping::Forget ? kept : taps;
    if (work == Keeping::Forget) {
        source.filter.hasMemory = false;
        Function alwaysNan;
        alwaysNan.value.re = make({.kind = kindOf(kept.type), .real = NAN});
        source.filter.function = std::make_shared<const Function>(std::move(alwaysNan));
    }

    // Taps are kept as they are given, and a direct sum takes its samples as periodic in their place.
    for (Axis& axis : source.axes) {
        axis.filter.period = source.preparesInput ? axis.filter.period : 0;
    }
    return source;
}

} // namespace

std::vector<Pass> keepingPasses(const Problem& given, const Plan& owner, Keeping work, const Target& target) {
    if (!owner.keptTaps) {
        return {};
    }
    const Problem problem = SharedSchedule(given, owner).problem;
    const KeptTaps& copy = *owner.keptTaps;
    const bool recalls = work == Keeping::Recall;
    const bool takesOneEntry = work != Keeping::Forget && takesEntriesInTurn(problem);
    const Problem taps = withPlainChannels(problem, takesOneEntry);
    const Problem laid = withPlainChannels(copy.laidOver(problem), takesOneEntry);
    const Problem kept = work == Keeping::Forget ? withEntriesInARow(copy, laid) : laid;

    std::vector<PassWork> works;
    if (recalls) {
        works.push_back(copyOfTaps(kept, BufferRole::Spectrum, taps, BufferRole::Filter));
    }
    const Problem source = sourceFor(work, taps, kept);
    for (std::size_t a = 0; a < kept.axes.size() && !recalls; ++a) {
        if (kept.isSeparable() ? kept.axes[a].filter.factorStart.has_value() : a == 0) {
            works.push_back(copyOfTaps(withOneFactor(source, a), BufferRole::Filter, withOneFactor(kept, a),
                                       BufferRole::Spectrum));
            works.back().source.origin = originOf(source, filterArray);
        }
    }

    const auto loop = std::make_shared<EntryLoop>(EntryLoop{
        (recalls ? works.front().sink : works.front().source).argument(),
        takesOneEntry ? turnsOfEntries(problem, recalls ? TapsDirection::Recall : TapsDirection::Prepare,
                                       copy.entryBytes)
                      : std::vector<EntryLoop::Turn>(1)});
    std::vector<Pass> passes;
    for (PassWork& each : works) {
        ArrayView& own = recalls ? each.source : each.sink;
        own.byteOffset = copy.byteOffset;
        own.marksAbsent = true;
        each.takesOneEntry = takesOneEntry;
        const int threads = static_cast<int>(std::min<std::int64_t>(target.limits.threads, 256));
        passes.push_back(mapped(std::move(each), {.tiling = {threads}, .threads = threads}, target));
        passes.back().mapping.entryLoop = loop;
    }
    passes.front().mapping.opensSlice = true;
    return passes;
}

} // namespace gpuconv::fusion
