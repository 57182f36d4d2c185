#include "fusion/plan.hpp"

#include "fusion/finishing.hpp"
#include "fusion/speed/candidates.hpp"
#include "fusion/speed/occupancy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpuconv::fusion {
namespace {

bool folds(const Problem& problem) {
    return std::ranges::any_of(problem.axes,
                               [](const Axis& axis) { return axis.output.boundary != Boundary::Zero; });
}

/// With a dense output, for the workspace.
Problem staged(Problem problem) {
    problem = unfolded(std::move(problem));
    for (Axis& axis : problem.axes) {
        axis.output = Line::plain(axis.output.count, 0, axis.output.first);
    }
    problem.output = {isComplex(problem.output.type) ? problem.type : realOf(problem.type)};
    problem.inPlace = false;
    makeDense(problem, outputArray);
    return problem;
}

/// From the staged output to the real one. What lies beyond a boundary is added to the element that it
/// repeats.
Problem copyOf(Problem problem) {
    const Problem from = staged(problem);
    for (std::size_t a = 0; a < problem.axes.size(); ++a) {
        Axis& axis = problem.axes[a];
        axis = {.input = from.axes[a].output,
                .output = axis.output,
                .kind = axis.isConvolved() ? Axis::Kind::Convolved : Axis::Kind::Batch,
                .channel = axis.channel,
                .extent = axis.output.count,
                .perItem = axis.perItem};
        if (axis.output.boundary != Boundary::Zero) {
            axis.input.period = axis.output.count;
            axis.input.folding = axis.output.boundary;
            axis.output = Line::plain(axis.output.count, axis.output.stride);
        }
    }
    return {.axes = problem.axes,
            .input = from.output,
            .output = problem.output,
            .mix = problem.mix,
            .type = problem.type};
}

bool mixesWhole(const Grid& grid, const Tiling& tiling) {
    return std::ranges::all_of(grid.axes, [&](const GridAxis& axis) {
        return !axis.isMixed || axis.extent == (axis.isSummed ? tiling.inputs : tiling.outputs);
    });
}

/// Lays arrays out one after the other.
class Workspace {
public:
    ArrayView add(ArrayView view) {
        view.slot = Slot::Workspace;
        view.byteOffset = roundUp(bytes_, lineBytes);
        bytes_ = view.byteOffset + view.spanBytes();
        return view;
    }

    std::int64_t bytes() const { return bytes_; }

private:
    std::int64_t bytes_ = 0;
};

bool holdsSpectrum(const Route& route, const std::vector<std::int64_t>& extents) {
    const ArrayView& output = route.sink;
    return output.operand == Operand{route.type} && route.grid.firstKind == fft::Butterfly::Kind::Complex &&
           std::ranges::equal(extents, output.axes, [](std::int64_t extent, const AxisMap& map) {
               return map.isIdentity() && map.line.count == extent;
           });
}

/// Chooses where the passes meet. The one that multiplies works in place if each of its work-groups writes
/// what it has read, and the output serves if it is of just the right type and shape.
void placeIntermediates(Route& route, const Progress& beforeLast, const Tiling& tiling,
                        Workspace& workspace) {
    const Grid& grid = route.grid;
    std::vector<std::int64_t> before = extentsAt(grid, beforeLast, route.source);
    std::vector<std::int64_t> after = extentsAt(grid, beforeLast, route.sink);

    bool shares = mixesWhole(grid, tiling);
    std::vector<std::int64_t> both(before.size());
    for (std::size_t g = 0; g < both.size(); ++g) {
        both[g] = std::max(before[g], after[g]);
        shares = shares && (before[g] == after[g] || grid.lengths[g] > 1 || grid.axes[g].isMixed);
    }
    if (!shares) {
        route.before = workspace.add(workspaceView(route.type, before));
        route.after =
            holdsSpectrum(route, after) ? route.sink : workspace.add(workspaceView(route.type, after));
        return;
    }

    // The channels before the multiply and those after it take the same places.
    int from = grid.entries->columnAxis;
    int to = grid.entries->rowAxis;
    const bool mixes = from >= 0 && grid.axes[from].isMixed;
    if (mixes) {
        if (after[from] > 1) {
            std::swap(from, to);
        }
        both[to] = std::max(both[to], std::exchange(both[from], 1));
    }
    const bool isSafe = !route.source.aliased || grid.readsWhereItWrites();
    route.after =
        isSafe && holdsSpectrum(route, both) ? route.sink : workspace.add(workspaceView(route.type, both));
    route.before = route.after;
    if (mixes) {
        route.before.axes[from] = route.after.axes[to];
    }
}

/// The factors of a pass that multiplies, in the order that its threads count them.
std::vector<int> binOrderOf(const Pass& pass) {
    std::vector<int> digits = pass.middle().lanes;
    digits.push_back(pass.middle().digit);

    std::vector<int> order;
    for (const int digit : digits) {
        if (const auto stage = std::ranges::find(pass.stages, digit, &Stage::digit);
            stage != pass.stages.end()) {
            order.push_back(static_cast<int>(stage - pass.stages.begin()));
        }
    }
    return order;
}

Pass copyPass(const Problem& problem, const ArrayView& result, const Target& target) {
    const Problem copy = copyOf(problem);
    const Grid grid(copy, std::vector<std::int64_t>(copy.axes.size(), 1));
    Route route{grid, copy.type, grid.input, {}, {}, grid.output};
    route.source.slot = result.slot;
    route.source.byteOffset = result.byteOffset;

    const PassChoice choice = copyChoice(grid.firstAxis, target);
    return finished(route.pass(Progress(grid.lengths), choice.factors, Role::Copy), choice, target);
}

} // namespace

Problem unfolded(Problem problem) {
    for (Axis& axis : problem.axes) {
        if (const Line& line = axis.output; line.boundary != Boundary::Zero) {
            axis.output = Line::plain(line.support.size(), line.stride, line.support.low);
        }
    }
    return problem;
}

bool overwritesInput(const Problem& problem, const Grid& grid, const Tiling& tiling) {
    return problem.inPlace && !(grid.isLocal() && mixesWhole(grid, tiling));
}

Plan::Plan(Problem problemToPlan, Schedule scheduleToFollow, const Target& target)
    : problem(std::move(problemToPlan)), schedule(std::move(scheduleToFollow)),
      grid(unfolded(problem), schedule.lengths, schedule.firstKind()) {
    const std::size_t last = schedule.passes.size() - 1;
    const Tiling& tiling = schedule.passes.back().tiling;
    const bool copies = folds(problem) || (last == 0 && overwritesInput(problem, grid, tiling));

    Workspace workspace;
    if (copies) {
        grid = Grid(staged(problem), schedule.lengths, schedule.firstKind());
        grid.output = workspace.add(grid.output);
    }
    const std::vector<Progress> progress = progressOf(grid, schedule);
    Route route{grid, problem.type, grid.input, {}, {}, grid.output};
    if (last > 0) {
        placeIntermediates(route, progress[last], tiling, workspace);
    }
    workspaceBytes = workspace.bytes();

    for (std::size_t launch = 0; launch <= 2 * last; ++launch) {
        const std::size_t p = std::min(launch, 2 * last - launch);
        const Role role = launch < last ? Role::Forward : launch == last ? Role::Convolve : Role::Inverse;
        passes.push_back(
            finished(route.pass(progress[p], schedule.passes[p].factors, role), schedule.passes[p], target));
    }
    if (copies) {
        passes.push_back(copyPass(problem, grid.output, target));
    }

    Pass& multiplying = passes[last];
    if (schedule.binOrder.empty()) {
        // A scale that could take the spectrum out of range is applied with the multiply.
        const bool isModerate = problem.scale != 0 && std::abs(std::log2(std::abs(problem.scale))) <= 40;
        schedule.storedScale = isModerate ? problem.scale : 1;
        schedule.binOrder = binOrderOf(multiplying);
    }
    multiplying.storage = storage = std::make_shared<Storage>(problem, grid, schedule);
    multiplying.scale = problem.scale / schedule.storedScale;
    multiplying.conjugates = problem.correlates;
    orderGroups(multiplying, storage->bytes);
}

Adoption::Adoption(const Problem& fitted, const Plan& owner) : schedule(owner.schedule) {
    std::vector<int> order;
    for (const Axis& axis : owner.problem.axes) {
        if (axis.isConvolved() && axis.lags.size() > 1) {
            order.push_back(axis.ordinal);
        }
    }
    problem = simplified(fitted, order);

    schedule.lengths.assign(problem.axes.size(), 1);
    for (const int ordinal : order) {
        schedule.lengths[problem.axisWithOrdinal(ordinal)] =
            owner.schedule.lengths[owner.problem.axisWithOrdinal(ordinal)];
    }

    const Grid grid(unfolded(problem), schedule.lengths, schedule.firstKind());
    for (PassChoice& choice : schedule.passes) {
        for (auto& [axis, butterfly] : choice.factors) {
            const int ordinal = owner.problem.axes[owner.grid.axes[axis].axis].ordinal;
            axis = butterfly.radix == 1 ? grid.firstAxis : grid.find(problem.axisWithOrdinal(ordinal));
        }
    }
}

} // namespace gpuconv::fusion
