#include "fusion/plan.hpp"

#include "fusion/exchange.hpp"
#include "fusion/route.hpp"
#include "fusion/speed/occupancy.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <limits>

namespace gpuconv::fusion {
namespace {

/// The progress before each pass, and after the last.
std::vector<Progress> progressOf(const Schedule& schedule) {
    std::vector<Progress> all{Progress(schedule.lengths)};
    for (const PassChoice& choice : schedule.passes) {
        all.push_back(all.back());
        all.back().advance(choice.factors);
    }
    return all;
}

std::int64_t bytesOf(const ArrayView& dense) {
    std::int64_t elements = 1;
    for (const AxisMap& axis : dense.axes) {
        elements = cappedProduct(elements, axis.count);
    }
    return elements * sizeOf(dense.type);
}

/// Where the passes meet. An axis that only the last pass transforms is stored without its padding. The
/// output serves if it is of just that type and shape.
ArrayView meetingPlace(const Grid& grid, Type type, const Progress& beforeLast) {
    std::vector<std::int64_t> extents;
    for (std::size_t a = 0; a < grid.lengths.size(); ++a) {
        const bool untouched = beforeLast.remaining[a] == grid.lengths[a];
        extents.push_back(untouched ? std::max(grid.input.axes[a].live(), grid.output.axes[a].live())
                                    : beforeLast.bins[a] * beforeLast.remaining[a]);
    }
    const bool outputServes = grid.output.type == type && grid.firstKind == fft::Butterfly::Kind::Complex &&
                              std::ranges::equal(extents, grid.output.axes, {}, {}, &AxisMap::count);
    return outputServes ? grid.output : workspaceView(type, extents);
}

/// The kernel's spectrum before its last pass: one whole transform for each kernel of the batch.
ArrayView spectrumView(const Problem& problem, const Progress& done) {
    std::vector<std::int64_t> batch;
    batch.reserve(problem.axes.size());
    for (const Axis& axis : problem.axes) {
        batch.push_back(axis.convolved ? 1 : axis.kernel.count);
    }
    std::vector<std::int64_t> extents = batch;
    extents.insert(extents.end(), done.bins.begin(), done.bins.end());

    ArrayView view = denseView(Slot::Spectrum, problem.workingType(), extents);
    for (std::size_t a = 0; a < batch.size(); ++a) {
        view.axes[a] = view.axes[problem.axes[a].convolved ? a + batch.size() : a];
    }
    view.axes.resize(batch.size());
    return view;
}

/// The last pass's factors are the innermost block of the spectrum, so the pass that prepares it can permute
/// them in place: into the order that the threads of `convolve` read them.
void layOutSpectrum(Pass& convolve, Pass& prepare, const ArrayView& spectrum) {
    const std::size_t last = prepare.stages.size() - 1;
    const Stage& multiplying = convolve.stages[last];
    const int binsPerElement = !isDouble(convolve.type) && multiplying.butterfly.bins() % 2 == 0 ? 2 : 1;

    for (Pass* pass : {&convolve, &prepare}) {
        pass->spectrum.binsPerElement = binsPerElement;
        pass->spectrum.bytes = bytesOf(spectrum);
        for (int d = 0; d < std::ssize(pass->digits); ++d) {
            pass->spectrum.strides.push_back(pass->strideIn(spectrum, d) / binsPerElement);
        }
    }

    std::vector<int> order = multiplying.lanes;
    order.push_back(multiplying.digit);
    std::int64_t stride = 1;
    for (const int digit : order) {
        const auto stage = std::ranges::find(convolve.stages, digit, &Stage::digit);
        if (stage != convolve.stages.end()) {
            convolve.spectrum.strides[digit] = stride;
            prepare.spectrum.strides[prepare.stages[stage - convolve.stages.begin()].digit] = stride;
            stride *= convolve.digits[digit].extent;
        }
    }
}

Pass finishedPass(const Route& route, const Progress& before, const PassChoice& choice, Role role,
                  const Target& target) {
    Pass pass = route.pass(before, choice.factors, role);
    tile(pass, choice.lines);

    // The kernel's passes have fewer lines than were planned for, and longer loads.
    std::int64_t busiest = 1;
    for (const Stage& stage : pass.stages) {
        busiest = std::max(busiest, pass.butterflies(stage));
    }
    pass.threads =
        static_cast<int>(std::min<std::int64_t>(choice.threads, roundUp(busiest, target.speed.lanes)));
    pass.residentGroups = route.source.slot == Slot::Kernel ? 1 : choice.residentGroups;
    pass.subgroupSize = target.subgroupSize;
    pass.prefetchDistance = prefetchDistance(pass, target);
    for (Stage& stage : pass.stages) {
        stage.unrolled = isUnrolled(pass, stage);
    }
    arrangeExchanges(pass, sharedCellsFor(pass, target));

    if (pass.groups() > std::numeric_limits<std::int32_t>::max()) {
        fail(ErrorCode::LimitExceeded, "the plan needs {} work-groups in a launch; the limit is {}",
             pass.groups(), std::numeric_limits<std::int32_t>::max());
    }
    return pass;
}

} // namespace

Plan::Plan(Problem problemToPlan, const Schedule& schedule, const Target& target)
    : problem(std::move(problemToPlan)), grid(problem, schedule.lengths) {
    const Type type = problem.workingType();
    const std::vector<Progress> progress = progressOf(schedule);
    const std::size_t last = schedule.passes.size() - 1;

    const ArrayView spectrum = spectrumView(problem, progress.back());
    const Route data{grid, type, grid.input, meetingPlace(grid, type, progress[last]), grid.output};
    const Route taps{grid, type, grid.kernel, spectrum, spectrum};
    spectrumBytes = bytesOf(spectrum);
    workspaceBytes = last > 0 && data.between.slot == Slot::Workspace ? bytesOf(data.between) : 0;

    const auto pass = [&](const Route& route, std::size_t p, Role role) {
        return finishedPass(route, progress[p], schedule.passes[p], role, target);
    };
    for (std::size_t p = 0; p <= last; ++p) {
        prepare.push_back(pass(taps, p, p < last ? Role::Forward : Role::Prepare));
        apply.push_back(pass(data, p, p < last ? Role::Forward : Role::Convolve));
    }
    for (std::size_t p = last; p-- > 0;) {
        apply.push_back(pass(data, p, Role::Inverse));
    }

    for (Pass& each : apply) {
        for (Digit& digit : each.digits) {
            digit.perItem = problem.axes[digit.axis].perItem;
        }
    }

    layOutSpectrum(apply[last], prepare[last], spectrum);
    orderGroups(apply[last], spectrumBytes);
    prepare[last].spectrum.scale = problem.scale;
    for (const PassChoice& choice : schedule.passes) {
        for (const Factor& factor : choice.factors) {
            prepare[last].spectrum.scale /= factor.butterfly.gain();
        }
    }
}

Program::Program(const Plan& plan) {
    for (const Pass& pass : plan.apply) {
        apply.push_back(lower(pass, fmt::format("gpuconv_apply{}", apply.size() + 1), twiddles));
    }
    for (const Pass& pass : plan.prepare) {
        prepare.push_back(lower(pass, fmt::format("gpuconv_prepare{}", prepare.size() + 1), twiddles));
    }
}

} // namespace gpuconv::fusion
