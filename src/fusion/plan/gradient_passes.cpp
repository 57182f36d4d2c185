#include "fusion/plan/gradient_passes.hpp"

#include "fusion/plan/mapper.hpp"
#include "fusion/plan/tiling.hpp"

namespace gpuconv::fusion {

namespace {

/// A thread's sums are not compensated, which limits their terms, and they stay in registers.
constexpr std::int64_t mostTermsOfThread = 512;
constexpr std::int64_t mostScalarSums = 128;

/// The sum of the partial sums, which lie side by side along the axis `along`.
DirectSum sumOfChunks(const DirectSum& whole, std::span<const Extent> extents, int along, std::int64_t chunks,
                      Type type) {
    DirectSum sum = whole;
    Counts counts;
    for (int a = 0; a < std::ssize(sum.axes); ++a) {
        SumAxis& axis = sum.axes[a];
        counts.push_back(axis.isSummed ? 1 : extents[a].bound * (a == along ? chunks : 1));
        axis = {.isConvolved = axis.isConvolved, .outputs = axis.outputs};
    }
    sum.axes[along].terms = sum.axes[along].perOutput = chunks;
    sum.axes[along].perTerm = 1;
    sum.samples = denseView(BufferRole::Workspace, sum.isReal ? realOf(type) : type, counts);
    sum.taps = {.operand = {.type = type, .hasMemory = false}, .axes = std::vector<AxisMap>(counts.size())};
    sum.ignoresZeroTaps = false;
    return sum;
}

} // namespace

PassWork termsOfGradient(const PassWork& whole, const Problem& problem) {
    PassWork terms = whole;
    DirectSum sum = *whole.direct;
    for (std::size_t a = 0; a < sum.axes.size(); ++a) {
        SumAxis& axis = sum.axes[a];
        if (axis.isConvolved) {
            terms.axisExtents[a] = problem.axes[a].input.extent().withBound(axis.terms);
            std::swap(axis.perOutput, axis.perTerm);
            axis.terms = axis.outputs.size();
        } else if (axis.isSummed) {
            axis = {};
        }
        axis.isReduced = axis.isConvolved || whole.direct->axes[a].isSummed;
    }
    sum.mayLackTerms = false;
    terms.direct = std::make_shared<const DirectSum>(std::move(sum));

    return terms;
}

std::vector<Extent> reducedExtentsOf(const PassWork& terms) {
    std::vector<Extent> extents = terms.axisExtents;
    for (std::size_t a = 0; a < extents.size(); ++a) {
        extents[a] = terms.direct->axes[a].isReduced ? extents[a] : Extent();
    }
    return extents;
}

std::optional<Stencil> stencilOfGradient(const PassWork& terms, const StencilShape& shape, int threads) {
    std::optional<Stencil> stencil =
        Stencil::of(*terms.direct, reducedExtentsOf(terms), terms.type, shape, threads);
    if (!stencil || stencil->cellScalars() < 2) {
        return std::nullopt;
    }
    std::int64_t scalars = terms.direct->isReal ? 1 : 2;
    for (const Stencil::Axis& axis : stencil->axes) {
        scalars *= axis.terms;
        if (!axis.isReduced && axis.tile > 1) {
            return std::nullopt;
        }
    }
    stencil->cellsOfSums = ceilDivide(scalars, stencil->cellScalars());
    stencil->cells = std::max(stencil->cells, (stencil->cellsOfSums | 1) * threads);
    return scalars <= mostScalarSums ? stencil : std::nullopt;
}

std::vector<Pass> gradientPasses(PassWork whole, const Problem& problem, const Schedule& schedule,
                                 const Target& target, Temporaries& temporaries, std::int64_t sliceItems) {
    const PassChoice& choice = schedule.passes.front();
    PassWork terms = termsOfGradient(whole, problem);
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    Stencil stencil = stencilOfGradient(terms, schedule.stencil.value(), choice.threads).value();

    // A work-group takes one position along each axis that is not added up.
    const int along = terms.digits[terms.middle().digit].axis;
    std::int64_t kept = 1;
    for (Digit& digit : terms.digits) {
        digit.extent = terms.direct->axes[digit.axis].isReduced ? Extent() : digit.extent;
        kept *= digit.extent.bound;
    }
    const std::int64_t tiles = productOf(stencil.tilesOver(reducedExtentsOf(terms)));
    const Stencil::Sweep& sweep = stencil.sweeps.front();
    const std::int64_t mostTiles = std::max<std::int64_t>(
        mostTermsOfThread / productOf(sweep.block) / productOf(sweep.spread.rounds), 1);
    const std::int64_t toFillDevice =
        ceilDivide(std::int64_t{target.speed.units} * choice.residentGroups, kept);
    stencil.chunks = std::min(std::max(ceilDivide(tiles, mostTiles), toFillDevice), tiles);
    terms.digits.push_back({.axis = along, .extent = {stencil.chunks}, .weight = 0});

    DirectSum sum = sumOfChunks(*whole.direct, whole.axisExtents, along, stencil.chunks, whole.type);
    sum.samples.temporary = temporaries.add(sum.samples.spanBytes());
    terms.sink = whole.source = sum.samples;
    whole.direct = std::make_shared<const DirectSum>(std::move(sum));

    Pass first{std::move(terms)};
    first.mapping = tiled(first, {}, sliceItems);
    first.mapping.threads = choice.threads;
    first.mapping.residentGroups = choice.residentGroups;
    first.mapping.takeInstructionsOf(target);
    first.mapping.stencil = std::make_shared<const Stencil>(std::move(stencil));
    checkGroups(first.groups());
    return {std::move(first), mapped(std::move(whole), choice, target, sliceItems)};
}

} // namespace gpuconv::fusion
