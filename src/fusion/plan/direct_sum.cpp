#include "fusion/plan/direct_sum.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace gpuconv::fusion {

namespace {

/// The positions of samples start this far before the first that a sum takes, so that a vector may too.
constexpr std::int64_t leadingPositions = 4;

/// Mending a longer sum would hold up the device for minutes.
constexpr double mostMendedProducts = 1 << 20;

const Line& tapsOf(const Problem& problem, const Axis& axis) {
    return problem.preparesInput ? axis.input : axis.filter;
}

/// Whether each result of a transform along an axis includes each of its samples and taps.
bool includesAll(const Axis& axis) {
    const auto fillsPeriod = [&](const Line& line) {
        return std::min(line.terms(), line.support.size()) >= axis.period();
    };
    const bool takesOwnSample =
        axis.lags.size() == 1 && axis.filter.support.contains({}) &&
        axis.input.support.contains(axis.output.stored()) &&
        (!axis.input.variableCount || axis.input.variableCount == axis.output.variableCount);
    return !axis.hasSteps() &&
           (axis.period() > 0 ? fillsPeriod(axis.input) && fillsPeriod(axis.filter) : takesOwnSample);
}

/// Lays both operands along one convolved axis, whose filter is the kept one.
void placeConvolved(DirectSum& sum, int g, const Problem& problem, const Axis& axis, const AxisMap& output) {
    Line taps = tapsOf(problem, axis);
    Line samples = problem.preparesInput ? axis.filter : axis.input;
    taps.period = 0;
    samples.period = axis.period();
    const Lattice terms(taps, taps.support);
    sum.taps.axes[g] = terms.mapOnto(taps);

    // Output t and tap w meet the sample of index ofOutput * t + ofTap * w.
    const int ofOutput = problem.isGradient() ? -1 : 1;
    const int ofTap = problem.correlates ? 1 : -1;
    const std::int64_t dropped = axis.output.spacing / output.line.spacing;
    SumAxis& own = sum.axes[g];
    own = {.isConvolved = true,
           .terms = terms.count,
           .perOutput = ofOutput * dropped,
           .perTerm = ofTap * terms.spacing,
           .divisor = samples.period % samples.spacing == 0 ? samples.spacing : 1,
           .outputs = output.line.period > 0 ? Interval{0, output.length - 1} : output.line.stored()};
    const std::int64_t firstOutput = axis.output.first + (own.outputs.low - axis.output.first) * dropped;
    own.start = ofOutput * firstOutput + ofTap * terms.first - samples.first;
    const std::int64_t least = own.start +
                               std::min<std::int64_t>(own.perOutput, 0) * (own.outputs.size() - 1) +
                               std::min<std::int64_t>(own.perTerm, 0) * (own.terms - 1);
    const std::int64_t skipped = floorOf(least, own.divisor) - leadingPositions;
    own.start -= skipped * own.divisor;
    sum.samples.axes[g] = {.length = maxElements * 4,
                           .ahead = maxElements * 4,
                           .shift = samples.first + skipped,
                           .line = own.divisor > 1 ? samples.unspaced() : samples};

    const std::int64_t most =
        least + std::abs(own.perOutput) * (own.outputs.size() - 1) + std::abs(own.perTerm) * (own.terms - 1);
    const bool isPadded = samples.variableCount
                              ? samples.boundary == Boundary::Zero
                              : !samples.nonZeroTerms().contains(Interval{least, most} + samples.first);
    sum.mayLackTerms = sum.mayLackTerms || isPadded || taps.flips || taps.variableCount;
}

} // namespace

std::int64_t SumAxis::termsPerSample() const {
    return divisor / std::gcd(divisor, perTerm);
}

DirectSum::DirectSum(const Problem& problem, const KeptTaps& kept, const Grid& grid)
    : axes(grid.axes.size()), samples(grid.viewOf(problem, inputArray, BufferRole::Input)),
      taps(grid.viewOf(kept.problem, filterArray, BufferRole::Spectrum)), scale(problem.scale),
      callScales(problem.callScales), isReal(problem.isReal), ignoresZeroTaps(problem.ignoresZeroTaps),
      mayLackTerms(problem.ignoresZeroTaps || !problem.mix.absent.empty() || problem.filter.addressing) {
    taps.byteOffset = kept.byteOffset;
    taps.marksAbsent = true;
    taps.savedBytes = kept.entryBytes * kept.problem.filterEntries() - kept.bytes();
    taps.operand.isConjugated = problem.correlates;
    if (problem.preparesInput) {
        std::swap(samples, taps);
    }
    for (int a = 0; a < std::ssize(problem.axes); ++a) {
        const int g = grid.find(a);
        Axis axis = problem.axes[a];
        if (axis.isConvolved()) {
            axis.filter = kept.problem.axes[a].filter;
            placeConvolved(*this, g, problem, axis, grid.output.axes[g]);
        } else if (axis.kind == Axis::Kind::Summed) {
            axes[g] = {.isSummed = true, .terms = axis.extent.bound, .perOutput = 0, .perTerm = 1};
            mayLackTerms = mayLackTerms || axis.extent.isVariable();
        }
    }
    grid.setSteps(problem.preparesInput ? taps : samples, problem);
}

double DirectSum::products() const {
    double count = 1;
    for (const SumAxis& axis : axes) {
        count *= static_cast<double>(ceilDivide(axis.terms, axis.termsPerSample()));
    }
    return count;
}

bool sumsDirectly(const Problem& problem, Method method) {
    return method == Method::Direct && problem.hasOwnFilter() && !problem.onSpectrum &&
           std::ranges::any_of(problem.axes,
                               [](const Axis& axis) { return axis.lags.size() > 1 || axis.hasSteps(); });
}

Grid directGrid(Problem problem) {
    for (Axis& axis : problem.axes | std::views::filter(&Axis::isConvolved)) {
        axis.input = axis.filter = {};
        axis.output = axis.output.unspaced();
        axis.lags = {};
    }
    return {problem, std::vector<std::int64_t>(problem.axes.size(), 1)};
}

bool needsMending(const Problem& problem) {
    double taps = 1;
    double sums = 1;
    bool spoilsOthers = problem.ignoresZeroTaps || !problem.mix.absent.empty();
    for (const Axis& axis : problem.axes) {
        const Line& line = tapsOf(problem, axis);
        taps *= axis.isConvolved() ? static_cast<double>(Lattice(line, line.support).count) : 1;
        sums *= axis.kind == Axis::Kind::Summed ? static_cast<double>(axis.extent.bound) : 1;
        spoilsOthers = spoilsOthers || (axis.isConvolved() && !includesAll(axis));
    }
    return problem.keepsTaps && !problem.onSpectrum && !problem.hasTotals() && !problem.isGradient() &&
           spoilsOthers && taps * sums <= mostMendedProducts;
}

} // namespace gpuconv::fusion
