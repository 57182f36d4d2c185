#include "distributed/runs.hpp"

#include "support/fail.hpp"
#include "support/integers.hpp"

namespace gpuconv::distributed {
namespace {

using fusion::Line;

constexpr std::size_t mostRuns = 128;

void append(std::vector<Run>& runs, const Run& run) {
    if (runs.size() == mostRuns) {
        fail(ErrorCode::LimitExceeded,
             "along the axis that is cut, a boundary or a period repeats an array more than {} times",
             mostRuns);
    }
    runs.push_back(run);
}

/// The run that starts at a term, as far as it goes. Its element still counts the stored terms.
Run extendedFrom(const Line& line, std::int64_t t) {
    const std::int64_t n = line.terms();
    const std::int64_t e = t - line.first;
    const auto lasting = [&](std::int64_t count) { return Interval{t, t + count - 1}; };

    if (line.boundary == Boundary::Reflect || line.boundary == Boundary::Mirror) {
        const std::int64_t skipped = line.boundary == Boundary::Mirror ? 1 : 0;
        const std::int64_t cycle = 2 * (n - skipped);
        const std::int64_t place = modulo(e, cycle);
        return place < n ? Run{lasting(n - place), place}
                         : Run{lasting(cycle - place), cycle - place - 1 + skipped, -1};
    }
    if (line.boundary == Boundary::Wrap || (e >= 0 && e < n)) {
        return {lasting(n - modulo(e, n)), modulo(e, n)};
    }
    return {.terms = e < 0 ? lasting(-e) : Interval{t, Interval::everything().high},
            .element = e < 0 ? 0 : n - 1,
            .step = 0,
            .isConstant = line.boundary == Boundary::Constant};
}

/// Only a kernel has another order of lags, and it has no boundary.
Run inStoredOrder(const Line& line, Run run) {
    const std::int64_t middle = line.count - 1;
    const auto limit = [&](std::int64_t count) {
        run.terms.high = std::min(run.terms.high, run.terms.low + count - 1);
    };
    if (line.oddSide != 0 && run.element < middle) {
        run = {run.terms, middle - run.element, -1, true};
        limit(run.element);
    } else if (line.oddSide != 0) {
        run.element -= middle;
    } else if (line.rotation != 0) {
        run.element = (run.element + line.rotation) % line.count;
        limit(line.count - run.element);
    }
    return run;
}

} // namespace

Interval Run::elements() const {
    const std::int64_t last = element + step * (terms.size() - 1);
    return terms.isEmpty() || isConstant ? Interval{0, -1}
                                         : Interval{std::min(element, last), std::max(element, last)};
}

Run Run::from(Interval slab) const {
    const Interval common = intersection(elements(), slab);
    Run part = *this;
    if (common.isEmpty()) {
        part.terms = {0, -1};
    } else if (step != 0) {
        part.element = step > 0 ? common.low : common.high;
        part.terms = Interval{0, common.size() - 1} + (terms.low + (part.element - element) * step);
    }
    return part;
}

std::vector<Run> runsOf(const Line& line, Interval terms) {
    const Interval held =
        line.boundary == Boundary::Zero ? intersection(line.support, line.stored()) : line.support;
    std::vector<Run> runs;
    const auto addImage = [&](std::int64_t shift) {
        const Interval wanted = intersection(held, terms + -shift);
        for (std::int64_t t = wanted.low; t <= wanted.high;) {
            Run run = inStoredOrder(line, extendedFrom(line, t));
            run.terms = intersection(run.terms, wanted);
            t = run.terms.high + 1;
            run.terms = run.terms + shift;
            append(runs, run);
        }
    };

    if (line.period == 0 || held.isEmpty()) {
        addImage(0);
        return runs;
    }
    const Interval shifts = terms - held;
    for (std::int64_t shift = shifts.low + modulo(-shifts.low, line.period); shift <= shifts.high;
         shift += line.period) {
        addImage(shift);
    }
    return runs;
}

std::vector<Run> wrapped(const std::vector<Run>& runs, std::int64_t length) {
    std::vector<Run> parts;
    for (Run rest : runs) {
        while (!rest.terms.isEmpty()) {
            const std::int64_t first = modulo(rest.terms.low, length);
            const std::int64_t count = std::min(rest.terms.size(), length - first);
            Run part = rest;
            part.terms = {first, first + count - 1};
            append(parts, part);
            rest.terms.low += count;
            rest.element += rest.step * count;
        }
    }
    return parts;
}

} // namespace gpuconv::distributed
