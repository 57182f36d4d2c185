#include "fusion/plan/plan.hpp"

#include "fusion/plan/direct_passes.hpp"
#include "fusion/plan/gradient_passes.hpp"
#include "fusion/plan/mapper.hpp"
#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/product.hpp"
#include "fusion/plan/relay.hpp"
#include "fusion/problem/linearity.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpuconv::fusion {
namespace {

/// Whether the results along an axis are not simply the output's elements, so that a further pass must copy
/// them. That happens in an adjoint whose output has a boundary to fold back, or has elements that reach no
/// result of the forward plan, and so must be set to 0.
bool needsCopy(const Line& output) {
    return output.boundary != Boundary::Zero || !output.support.contains(output.stored());
}

/// The unfolded problem, with a plain dense output that can go to a temporary. `copyOf` takes it from there.
Problem withDenseOutput(Problem problem) {
    problem = unfolded(std::move(problem));
    const bool takesRealPart =
        !problem.output.holdsComplex() && !problem.output.function && !problem.output.dropsImaginary;
    for (Axis& axis : problem.axes) {
        axis.output = Line::over(axis.output.extent(), 0, axis.output.first).spacedBy(axis.output.spacing);
    }
    const bool isReal = (problem.isReal && problem.kind != Problem::Kind::Forward) || takesRealPart;
    problem.output = {isReal ? realOf(problem.type) : problem.type};
    problem.inPlace = false;
    makeDense(problem, outputArray);
    return problem;
}

/// The problem that copies the output of `withDenseOutput` to the true one. What lies beyond a boundary is
/// added to the element that it repeats, and the elements outside the output's support get zeros.
Problem copyOf(Problem problem) {
    for (Axis& axis : problem.axes) {
        axis.output = axis.output.unspaced();
    }
    const Problem from = withDenseOutput(problem);
    for (std::size_t a = 0; a < problem.axes.size(); ++a) {
        Axis& axis = problem.axes[a];
        axis = {.input = from.axes[a].output,
                .output = axis.output,
                .kind = axis.isConvolved() ? Axis::Kind::Convolved : Axis::Kind::Batch,
                .channel = axis.channel,
                .steps = axis.steps,
                .extent = axis.extent.withBound(axis.output.count)};
        if (axis.output.boundary != Boundary::Zero) {
            axis.input.period = axis.output.count;
            axis.input.variablePeriod = axis.output.variableCount;
            axis.input.folding = axis.output.boundary;
            axis.output = Line::over(axis.output.extent(), axis.output.stride);
        } else {
            axis.input.support = std::exchange(axis.output.support, axis.output.stored());
        }
    }
    return {.axes = problem.axes,
            .input = from.output,
            .output = problem.output,
            .mix = problem.mix,
            .type = problem.type,
            .coordinates = problem.coordinates};
}

/// Whether a thread holds all the input and output channels that are mixed, if any are.
bool mixesWhole(const Grid& grid, const Tiling& tiling) {
    return std::ranges::all_of(grid.axes, [&](const GridAxis& axis) {
        return !axis.isMixed || axis.extent.bound == (axis.isSummed ? tiling.inputs : tiling.outputs);
    });
}

/// Makes a dense array a new temporary. If the batch goes in slices, and the items are the array's outermost
/// axis, it gets room for one slice only.
ArrayView asTemporary(ArrayView view, const PassBuilder& builder, Temporaries& temporaries) {
    std::int64_t bytes = view.spanBytes();
    for (int g = 0; g < std::ssize(view.axes) && builder.sliceItems > 0; ++g) {
        const Line& line = view.axes[g].line;
        const std::int64_t positionBytes = line.stride * sizeOf(view.type());
        if (builder.grid.axes[g].extent.countsItems() && line.count * positionBytes >= bytes) {
            view.isSliced = true;
            bytes = builder.grid.axes[g].extent.at(builder.sliceItems) * positionBytes;
        }
    }
    view.role = BufferRole::Workspace;
    view.temporary = temporaries.add(bytes);
    return view;
}

bool readsInput(const Operand& operand) {
    return operand.function && operand.function->reads(BufferRole::Input);
}

bool mayOverwriteSamples(const Problem& problem) {
    return problem.inPlace && (problem.input.hasMemory || readsInput(problem.input));
}

/// Whether storing one item may overwrite the samples of another, which rules out slices. That can happen in
/// place, where a transform's two arrays may lie differently.
bool overwritesOtherItems(const Problem& problem, const Grid& grid) {
    const bool liesAlike =
        sizeOf(problem.input.type) == sizeOf(problem.output.type) &&
        std::ranges::all_of(problem.axes, [](const Axis& axis) {
            return axis.input.count == axis.output.count && axis.input.stride == axis.output.stride;
        });
    return problem.inPlace && !liesAlike && !grid.isLocal();
}

/// An array of these extents for the data between passes. It is the output itself, if that has just the right
/// type and shape, and nothing needs what it holds. Otherwise it is a new temporary.
ArrayView roomFor(const PassBuilder& builder, const std::vector<std::int64_t>& extents, bool mayOverwrite,
                  Temporaries& temporaries) {
    ArrayView output = builder.sink;
    const std::shared_ptr<const Function> function = std::exchange(output.operand.function, nullptr);
    output.operand.temporary.reset();
    output.operand.isSliced = false;
    output.operand.role.reset();
    output.operand.handedChannels.reset();
    output.operand.heldLabel = -1;

    const bool serves = mayOverwrite && output.operand == Operand{builder.type} &&
                        builder.grid.firstKind == fft::Butterfly::Kind::Complex && !output.isSpectral &&
                        !(function && (function->keepsOutput() || function->reads(BufferRole::Input))) &&
                        std::ranges::equal(extents, output.axes, [](std::int64_t extent, const AxisMap& map) {
                            return map.isIdentity() && map.line.count == extent;
                        });
    return serves ? output : asTemporary(workspaceView(builder.type, extents), builder, temporaries);
}

/// Chooses the arrays between the passes, `builder.before` and `builder.after`. They are the same memory if
/// each work-group of the pass that multiplies writes what it has read.
void placeIntermediates(PassBuilder& builder, const Problem& problem, const Progress& beforeLast,
                        const Tiling& tiling, Temporaries& temporaries) {
    const Grid& grid = builder.grid;
    std::vector<std::int64_t> before = extentsAt(grid, beforeLast, builder.source);
    std::vector<std::int64_t> after = extentsAt(grid, beforeLast, builder.sink);
    if (problem.isTransform()) {
        builder.before = builder.after = roomFor(
            builder, problem.kind == Problem::Kind::Forward ? before : after, !problem.inPlace, temporaries);
        return;
    }

    bool shares = mixesWhole(grid, tiling);
    std::vector<std::int64_t> both(before.size());
    for (std::size_t g = 0; g < both.size(); ++g) {
        both[g] = std::max(before[g], after[g]);
        shares = shares && (before[g] == after[g] || grid.lengths[g] > 1 || grid.axes[g].isMixed);
    }
    if (!shares) {
        builder.before = asTemporary(workspaceView(builder.type, before), builder, temporaries);
        builder.after = roomFor(builder, after, true, temporaries);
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
    const bool isSafe = !problem.inPlace || (grid.readsWhereItWrites() && !readsInput(problem.input));
    builder.before = builder.after = roomFor(builder, both, isSafe, temporaries);
    if (mixes) {
        builder.before.axes[from] = builder.after.axes[to];
    }
}

/// The factors of the last forward pass, in the order that the threads of its last forward stage count them.
std::vector<int> binOrderOf(const Pass& pass) {
    const Stage& last = pass.multiplies() ? pass.middle() : pass.stages.back();
    std::vector<int> digits;
    for (const Layout::Mode& mode : pass.mappingOf(last).layout.at(Level::Thread)) {
        digits.push_back(mode.digit);
    }
    digits.push_back(last.digit);

    std::vector<int> order;
    for (const int digit : digits) {
        if (const auto stage = std::ranges::find(pass.stages, digit, &Stage::digit);
            stage != pass.stages.end()) {
            order.push_back(static_cast<int>(stage - pass.stages.begin()));
        }
    }
    return order;
}

/// The fixed tile and threads of the pass that copies, which the planner does not choose.
PassChoice copyChoice(int axis, const Target& target) {
    const std::int64_t threads = std::min<std::int64_t>(target.limits.threads, 256);
    return {{{axis, {}}}, {4 * threads}, static_cast<int>(threads)};
}

Pass copyPass(const Problem& problem, const PassBuilder& beforeCopy, const Target& target) {
    const Problem copy = copyOf(problem);
    const Grid grid(copy, std::vector<std::int64_t>(copy.axes.size(), 1));
    PassBuilder builder{grid, copy.type, grid.input, {}, {}, grid.output, beforeCopy.sliceItems};
    builder.source.role = beforeCopy.sink.role;
    builder.source.temporary = beforeCopy.sink.temporary;
    builder.source.isSliced = beforeCopy.sink.isSliced;

    const PassChoice choice = copyChoice(grid.firstAxis, target);
    return mapped(builder.pass(Progress(grid.lengths), choice.factors, PassRole::Copy), choice, target,
                  builder.sliceItems);
}

/// Whether a work-group can hold all its results in registers while it mends them in place.
bool canHoldResults(const Grid& grid, const Schedule& schedule) {
    constexpr double mostRounds = 4;
    const PassChoice& choice = schedule.passes.front();
    const double butterflies = remainingValues(Progress(grid.lengths)) *
                               static_cast<double>(choice.tiling.lines) /
                               choice.factors.front().butterfly.radix;
    return schedule.passCount() == 1 && butterflies <= mostRounds * choice.threads;
}

/// Whether the target allows as many turns as a thread of the pass may need to mend its results.
bool canLoopToMend(const Pass& pass, const DirectSum& sum, const Target& target) {
    const Stage& last = pass.stages.back();
    const std::int64_t results =
        pass.rounds(last) * pass.blockSize(last) * last.butterfly.radix * pass.outputs() * pass.bankTurns();
    double turns = 2 * static_cast<double>(results);
    for (const SumAxis& axis : sum.axes) {
        turns *= axis.terms > 1 ? static_cast<double>(axis.terms + 1) : 1;
    }
    return turns < target.loopTurns;
}

/// The ordinals of the axes that have steps or more than one tap, in the problem's order.
std::vector<int> transformedOrdinals(const Problem& problem) {
    std::vector<int> ordinals;
    for (const Axis& axis : problem.axes) {
        if (axis.isConvolved() && (axis.lags.size() > 1 || axis.hasSteps())) {
            ordinals.push_back(axis.ordinal);
        }
    }
    return ordinals;
}

} // namespace

Problem unfolded(Problem problem) {
    for (Axis& axis : problem.axes) {
        if (const Line line = axis.output.unspaced(); needsCopy(line)) {
            const std::int64_t spacing = axis.output.spacing;
            const std::int64_t before = line.first - line.support.low;
            const Extent extent = line.overhang ? line.extent().plus(before + *line.overhang) : Extent();
            axis.output = line.support.isEmpty() ? Line::plain(1, 0, line.first)
                                                 : Line::over(extent.withBound(line.support.size()),
                                                              line.stride, line.first - before * spacing);
            axis.output = axis.output.spacedBy(spacing);
        }
    }
    return problem;
}

Grid gridOf(const Problem& problem, const Schedule& schedule) {
    return sumsDirectly(problem, schedule.method) ? directGrid(problem)
                                                  : Grid(problem, schedule.lengths, schedule.firstKind());
}

bool overwritesInput(const Problem& problem, const Grid& grid, const Tiling& tiling) {
    return mayOverwriteSamples(problem) &&
           (!grid.isLocal() || !mixesWhole(grid, tiling) || readsInput(problem.input));
}

Plan::Plan(CanonicalProblem problemToPlan, Schedule scheduleToFollow, const Target& target,
           Temporaries& temporaries, std::int64_t sliceItems)
    : problem(std::move(problemToPlan)), schedule(std::move(scheduleToFollow)),
      grid(gridOf(unfolded(problem), schedule)) {
    const bool isDirect = sumsDirectly(problem, schedule.method);
    const bool mends = !isDirect && needsMending(unfolded(problem));
    const bool losesSamples =
        (mayOverwriteSamples(problem) && (isDirect || (mends && !canHoldResults(grid, schedule)))) ||
        (schedule.passCount() == 1 && overwritesInput(problem, grid, schedule.passes.back().tiling));
    const bool copies = losesSamples || std::ranges::any_of(problem.axes, needsCopy, &Axis::output);
    const bool isSliced = sliceItems < itemsOf(problem) && !overwritesOtherItems(problem, grid);
    const Problem solved = copies ? withDenseOutput(problem) : unfolded(problem);
    if (copies) {
        grid = gridOf(solved, schedule);
    }

    PassBuilder builder{grid, problem.type, grid.input, {}, {}, grid.output, isSliced ? sliceItems : 0};
    if (copies) {
        builder.sink = asTemporary(builder.sink, builder, temporaries);
    }
    if (isDirect) {
        const auto sum =
            std::make_shared<const DirectSum>(solved, keptTaps.emplace(solved, Method::Direct, 0), grid);
        PassWork work = directWork(builder, sum);
        passes =
            problem.isGradient() && schedule.stencil
                ? gradientPasses(std::move(work), solved, schedule, target, temporaries, builder.sliceItems)
                : std::vector{mappedDirectly(std::move(work), schedule, target, builder.sliceItems)};
    } else {
        addPasses(solved, builder, mends, target, temporaries);
    }
    if (copies) {
        passes.push_back(copyPass(problem, builder, target));
    }
    passes.front().mapping.opensSlice = true;
    addPartials(passes, target, temporaries);
}

/// Adds the passes of the transforms, from the source of `builder` to its sink.
void Plan::addPasses(const Problem& solved, PassBuilder& builder, bool mends, const Target& target,
                     Temporaries& temporaries) {
    const std::size_t last = schedule.passes.size() - 1;
    const std::vector<Progress> progress = progressOf(grid, schedule);
    if (last > 0) {
        placeIntermediates(builder, problem, progress[last], schedule.passes.back().tiling, temporaries);
    }
    const auto add = [&](std::size_t p, PassRole role) {
        passes.push_back(mapped(builder.pass(progress[p], schedule.passes[p].factors, role),
                                schedule.passes[p], target, builder.sliceItems));
    };
    for (std::size_t p = 0; p < last && problem.kind != Problem::Kind::Inverse; ++p) {
        add(p, PassRole::Forward);
    }
    if (schedule.product) {
        addProduct(builder, progress[last], *schedule.product, target, temporaries);
    } else {
        add(last, lastRoleOf(problem));
        attachSpectrum(passes.back(), passes.back(), target);
    }
    const std::size_t middle = passes.size() - 1;
    for (std::size_t p = last; p > 0 && problem.kind != Problem::Kind::Forward && !builder.sink.isDropped();
         --p) {
        add(p - 1, PassRole::Inverse);
    }
    if (problem.keepsTaps && problem.hasOwnFilter()) {
        keptTaps.emplace(solved, Method::Fft, roundUp(spectrumLayout->bytes, cacheLineBytes));
    }
    if (mends && keptTaps) {
        const auto sum = std::make_shared<const DirectSum>(solved, *keptTaps, grid);
        passes.back().direct = canLoopToMend(passes.back(), *sum, target) ? sum : nullptr;

        Pass& pass = passes.back();
        pass.mapping.stages.back().isUnrolled = pass.mapping.stages.back().isUnrolled || pass.holdsResults();
    }
    if (schedule.relayLead) {
        joinLastPasses(middle, progress[last - 1], target);
    }
}

/// Adds a blocked product, with the passes of the last factors on either side of it.
void Plan::addProduct(const PassBuilder& builder, const Progress& progress, const PassChoice& choice,
                      const Target& target, Temporaries& temporaries) {
    const PassChoice& last = schedule.passes.back();
    const auto binsAt = [&](const ArrayView& end) {
        return asTemporary(binsView(grid, problem.type, progressOf(grid, schedule).back(), end), builder,
                           temporaries);
    };
    const ArrayView before = binsAt(builder.source);
    ProductWork work(builder, progress, last.factors, before, binsAt(builder.sink));
    Pass forward = mapped(std::move(work.forward), last, target, builder.sliceItems);
    Pass product = mapped(std::move(work.product), choice, target, builder.sliceItems);
    Pass inverse = mapped(std::move(work.inverse), last, target, builder.sliceItems);
    attachSpectrum(product, forward, target);
    attachLayouts(forward, product, inverse, *spectrumLayout);
    passes.insert(passes.end(), {std::move(forward), std::move(product), std::move(inverse)});
}

std::int64_t Plan::filterBytes() const {
    return keptTaps ? keptTaps->byteOffset + keptTaps->bytes() : spectrumLayout->bytes;
}

/// Makes a relay of the pass `middle`, which takes the last factors, and of those of its neighbours that can
/// join it.
void Plan::joinLastPasses(std::size_t middle, const Progress& start, const Target& target) {
    const std::size_t first = middle - (relaysForward(problem, grid) ? 1 : 0);
    const std::size_t end = middle + (relaysInverse(problem, grid) ? 2 : 1);

    // In place, one lot's results must not overwrite the samples of another.
    const bool isOneLot =
        schedule.passes.size() == 2 && overwritesInput(problem, grid, schedule.passes.back().tiling);
    if (end - first > 1) {
        joinInRelay(std::span(passes).subspan(first, end - first), grid, start,
                    isOneLot ? 0 : schedule.relayLead.value_or(0), target);
    }
}

std::int64_t Plan::launches() const {
    std::int64_t count = std::ssize(chirpPasses) + std::ssize(finishingPasses);
    for (const std::span<const Pass> together : byLaunch(passes)) {
        const Pass& pass = together.front();
        count += pass.repeatsForSlices() ? ceilDivide(itemsOf(problem), pass.mapping.sliceItems) : 1;
    }
    return count;
}

int Plan::transformOf(const Axis& axis) const {
    const int a = axis.isConvolved() ? problem.axisWithOrdinal(axis.ordinal) : -1;
    return a >= 0 && schedule.lengths[a] > 1 ? grid.find(a) : -1;
}

bool isOnFixedGrid(const Problem& problem, const Plan& plan) {
    return std::ranges::all_of(problem.axes, [&](const Axis& axis) {
        const int g = plan.transformOf(axis);
        return !axis.isConvolved() || (g < 0 ? axis.grid == 1 : plan.grid.axes[g].isCyclic);
    });
}

std::int64_t itemsOf(const Problem& problem) {
    const auto axis =
        std::ranges::find_if(problem.axes, [](const Axis& each) { return each.extent.countsItems(); });
    return axis == problem.axes.end() ? 1 : axis->extent.largestCount();
}

/// Sets the scale of the pass that takes the last factors. In a convolution, it also lays out the stored
/// spectrum, in the order of the threads of `lastForward`, and divides the scale between that spectrum and
/// the multiply.
void Plan::attachSpectrum(Pass& pass, const Pass& lastForward, const Target& target) {
    pass.callScales = problem.callScales;
    double gain = 1;
    double points = 1;
    for (const PassChoice& choice : schedule.passes) {
        for (const Factor& factor : choice.factors) {
            gain *= factor.butterfly.gain();
            points *= factor.butterfly.radix;
        }
    }
    if (problem.kind != Problem::Kind::Convolution) {
        pass.scale = problem.scale * (problem.kind == Problem::Kind::Forward   ? 1
                                      : problem.kind == Problem::Kind::Inverse ? points / gain
                                                                               : 1 / gain);
        return;
    }

    const bool isUnscaled = needsUnscaledBins(problem.onSpectrum);
    if (schedule.binOrder.empty()) {
        // A scale that could take the spectrum out of range is applied with the multiply.
        const bool isModerate = problem.scale != 0 && std::abs(std::log2(std::abs(problem.scale))) <= 40;
        schedule.storedScale = isUnscaled ? gain : isModerate ? problem.scale : 1;
        schedule.binOrder = binOrderOf(lastForward);
    }
    pass.spectrumLayout = spectrumLayout = std::make_shared<SpectrumLayout>(problem, grid, schedule);
    pass.scale = problem.scale / (isUnscaled ? gain : schedule.storedScale);
    pass.conjugates = problem.correlates;
    orderGroups(pass, spectrumLayout->bytes, target);
}

PassRole lastRoleOf(const Problem& problem) {
    return !problem.isTransform()                   ? PassRole::Convolve
           : problem.kind == Problem::Kind::Forward ? PassRole::Analyse
                                                    : PassRole::Synthesise;
}

SharedSchedule::SharedSchedule(const Problem& fitted, const Plan& owner)
    : problem(fitted, transformedOrdinals(owner.problem)), schedule(owner.schedule) {
    schedule.lengths.assign(problem.axes.size(), 1);
    schedule.product.reset();
    if (!owner.spectrumLayout) {
        return;
    }
    for (const int ordinal : transformedOrdinals(owner.problem)) {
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
