#include "fusion/plan/finishing.hpp"

#include "fusion/plan/mapper.hpp"

#include <bit>
#include <ranges>

namespace gpuconv::fusion {
namespace {

using Task = Finishing::Task;

/// The most partial results that one thread takes.
constexpr std::int64_t mostTermsInOneLaunch = 2048;

std::int64_t powerOfTwoFrom(std::int64_t least) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

std::int64_t threadsFor(std::span<const Partials> all, const Target& target) {
    const bool isLong =
        std::ranges::any_of(all, [](const Partials& partials) { return Task{partials}.terms() > 4096; });
    return static_cast<std::int64_t>(
        std::bit_floor<std::uint64_t>(std::min<std::int64_t>(target.limits.threads, isLong ? 512 : 128)));
}

/// The threads that share one result. Where neighbouring results are neighbours in memory, a work-group takes
/// enough of them to read whole sectors.
std::int64_t sharesFor(const Task& task, std::int64_t threads) {
    constexpr std::int64_t enoughThreads = 1 << 17;
    const std::int64_t wanted = powerOfTwoFrom(ceilDivide(task.terms(), Finishing::termsInTurn));
    if (task.hasAdjacentTerms()) {
        return std::min(wanted, threads);
    }
    const std::int64_t keys = std::min({powerOfTwoFrom(task.results()), std::int64_t{8}, threads});
    const std::int64_t useful = powerOfTwoFrom(
        std::max(ceilDivide(enoughThreads, task.results()), ceilDivide(task.terms(), mostTermsInOneLaunch)));
    return std::min({wanted, useful, threads / keys});
}

/// The partial results of a task's chunks.
Partials chunksOf(const Task& task) {
    Partials chunks{task.from.reduction};
    for (const Partials::Axis& axis : task.from.axes) {
        if (axis.label >= 0) {
            chunks.axes.push_back({axis.extent, axis.block * axis.window, axis.label});
        } else if (axis.extent.countsItems() || axis.extent.number == allItemsNumber) {
            chunks.axes.push_back({axis.extent, axis.extent.bound});
        }
    }
    chunks.axes.push_back({{task.chunks}});
    return chunks;
}

/// A pass of no stages to speak of, which tells the kernel's builder the extents and the coordinates of the
/// tasks.
Pass passOf(Finishing finishing, Type type) {
    Pass pass{{.digits = {{}}, .stages = {{0, {}, {Step::Forward}}}, .type = type}};
    pass.source.operand = pass.sink.operand = {.type = type, .hasMemory = false};
    for (const Task& task : finishing.tasks) {
        for (const Partials::Axis& axis : task.from.axes) {
            pass.axisExtents.push_back(axis.extent);
            if (axis.extent.countsItems()) {
                pass.digits.push_back({.extent = axis.extent});
            }
        }
        task.from.reduction->finish.forEachNode([&](const Node& node) {
            if (node.op == Node::Op::Coordinate) {
                pass.coordinates.push_back(node.steps);
            }
        });
    }
    std::int64_t groups = 0;
    for (const Task& task : finishing.tasks) {
        groups += task.groups();
    }
    checkGroups(groups);
    pass.digits.front().extent = {groups};
    pass.mapping.layout.add(0, groups, Level::Group);
    pass.mapping.stages.resize(1);
    pass.mapping.opensSlice = true;
    pass.finishing = std::make_shared<const Finishing>(std::move(finishing));
    return pass;
}

/// The one pass that finishes these partial results; or several, if some result has very many.
std::vector<Pass> passesToFinish(std::vector<Partials> left, Type type, const Target& target,
                                 Temporaries& temporaries) {
    std::vector<Pass> passes;
    while (!left.empty()) {
        const std::int64_t threads = threadsFor(left, target);
        PartialsRoom room(temporaries);
        Finishing finishing;
        std::int64_t cells = 0;
        for (Partials& partials : std::exchange(left, {})) {
            Task& task = finishing.tasks.emplace_back(Task{std::move(partials)});
            const std::int64_t wanted = threads * ceilDivide(wordsOf(*task.from.reduction, type), 2);
            task.shares = wanted * sizeOf(type) <= target.limits.sharedBytes ? sharesFor(task, threads) : 1;
            task.keys = threads / task.shares;
            task.chunks = ceilDivide(task.terms(), task.shares * mostTermsInOneLaunch);
            cells = std::max(cells, task.shares > 1 ? wanted : 0);
            if (task.chunks > 1) {
                task.chunks = ceilDivide(task.terms(), task.shares * 8 * Finishing::termsInTurn);
                room.place(task.to.emplace(chunksOf(task)));
                left.push_back(*task.to);
            }
        }
        Pass& pass = passes.emplace_back(passOf(std::move(finishing), type));
        pass.mapping.threads = static_cast<int>(threads);
        pass.mapping.combiningCells = cells;
        pass.mapping.takeInstructionsOf(target);
    }
    return passes;
}

} // namespace

std::int64_t Finishing::Task::results() const {
    std::int64_t count = 1;
    for (const Partials::Axis& axis : from.axes) {
        count *= axis.results();
    }
    return count;
}

std::int64_t Finishing::Task::terms() const {
    std::int64_t count = 1;
    for (const Partials::Axis& axis : from.axes) {
        count *= axis.terms();
    }
    return count;
}

bool Finishing::Task::hasAdjacentTerms() const {
    for (const Partials::Axis& axis : std::views::reverse(from.axes)) {
        if (axis.count() > 1) {
            return axis.terms() > 1;
        }
    }
    return true;
}

void addFinishing(std::span<Plan> plans, std::size_t mainPlan, const Target& target,
                  Temporaries& temporaries) {
    std::vector<Partials> waiting;
    for (std::size_t p = 0; p < plans.size(); ++p) {
        for (const Pass& pass : plans[p].passes) {
            waiting.insert(waiting.end(), pass.partials.begin(), pass.partials.end());
        }
        if (p < mainPlan || p + 1 == plans.size()) {
            plans[p].finishingPasses =
                passesToFinish(std::exchange(waiting, {}), plans[p].problem.type, target, temporaries);
        }
    }
}

} // namespace gpuconv::fusion
