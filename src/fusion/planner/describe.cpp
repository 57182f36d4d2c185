#include "fusion/planner/describe.hpp"

#include "fusion/plan/finishing.hpp"
#include "fusion/plan/relay.hpp"
#include "fusion/plan/stencil.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace gpuconv::fusion {
namespace {

/// A pass's radices along each axis, such as "axis 0: 16 x 16, axis 1: 4". Empty if it has no transform.
std::string describeFactors(const Plan& plan, const Pass& pass) {
    std::string text;
    int axis = -1;
    for (int d = 0; d < std::ssize(pass.digits); ++d) {
        const auto stage = std::ranges::find(pass.stages, d, &Stage::digit);
        if (stage == pass.stages.end() || stage->butterfly.radix == 1) {
            continue;
        }
        if (pass.digits[d].axis == axis) {
            text += " x ";
        } else {
            axis = pass.digits[d].axis;
            const bool isJoined =
                pass.mappingOf(*stage).blockDigit >= 0 && pass.mappingOf(*stage).blockDigit < d;
            text += fmt::format("{}axis {}: ",
                                text.empty() ? ""
                                : isJoined   ? ", joined to "
                                             : ", ",
                                plan.problem.axes[plan.grid.axes[axis].axis].label);
        }
        text += describe(stage->butterfly);
    }
    const auto copies = [](const Stage& stage) { return stage.butterfly.radix == 1; };
    return !text.empty() && std::ranges::any_of(pass.stages, copies) ? text + ", copied through the tile"
                                                                     : text;
}

/// The clauses for a pass's channels and loops, such as ", 3 by 3 channels in registers". Empty if it has
/// neither.
std::string describeMix(const Pass& pass) {
    std::string text;
    if (pass.inputs() * pass.outputs() > 1) {
        text += fmt::format(", {} by {} channels in registers", pass.outputs(), pass.inputs());
    }
    if (pass.isBlockedProduct()) {
        text += fmt::format(", blocks of {} items", pass.blockSize(pass.middle()));
    }
    if (pass.sumTurns() * pass.bankTurns() > 1) {
        text += fmt::format(", {} {} in a loop", pass.sumTurns() * pass.bankTurns(),
                            pass.sumTurns() > 1 ? "terms" : "kernels");
    }
    return pass.runTurns() > 1 ? fmt::format("{}, sums of {} terms in a loop", text, pass.runTurns()) : text;
}

/// How the threads of a direct sum share their samples, such as "tiles of 32 x 128, blocks of 4 x 4".
std::string describeSum(const Plan& plan, const Pass& pass) {
    if (!pass.mapping.stencil) {
        return fmt::format("{} products for each thread", pass.direct->products());
    }
    const Stencil& stencil = *pass.mapping.stencil;
    Counts tile(stencil.axes.size());
    std::ranges::transform(stencil.axes, tile.begin(), &Stencil::Axis::tile);
    return fmt::format("tiles of {}, blocks of {}{}{}{}", fmt::join(tile, " x "),
                       fmt::join(stencil.sweeps.back().block, " x "),
                       stencil.sweeps.size() > 1 ? fmt::format(", {} sweeps", stencil.sweeps.size()) : "",
                       stencil.phased < 0 ? "" : ", each thread with the taps of its phase",
                       stencil.march < 0
                           ? ""
                           : fmt::format(", marching along axis {}", plan.problem.axes[stencil.march].label));
}

std::string_view workOf(const Pass& pass, bool transforms) {
    if (pass.sumsDirectly()) {
        return pass.mapping.stencil && pass.mapping.stencil->chunks > 0 ? "partial sums" : "sum";
    }
    if (!transforms) {
        return pass.multiplies() ? "multiply" : "copy";
    }
    if (pass.multiplies()) {
        return pass.sink.isDropped() ? "forward, multiply" : "forward, multiply, inverse";
    }
    return pass.stages.front().has(Step::Forward) ? "forward" : "inverse";
}

std::string describePass(const Plan& plan, const Pass& pass) {
    const std::string factors = describeFactors(plan, pass);
    const auto placeOf = [](const ArrayView& view) {
        return view.operand.hasMemory ? nameOf(view.role) : "formula";
    };
    return fmt::format("{} from {} to {}\n  {}{}\n  {} work-groups of {} threads, {} values and {} bytes of "
                       "shared memory{}{}",
                       workOf(pass, !factors.empty()), placeOf(pass.source), placeOf(pass.sink),
                       pass.sumsDirectly() ? describeSum(plan, pass)
                       : factors.empty()   ? "no transform"
                                           : factors,
                       describeMix(pass), pass.groups(), pass.mapping.threads, pass.tileSize(),
                       pass.sharedBytes(), pass.mapping.swizzle.mask != 0 ? ", swizzled" : "",
                       pass.mapping.isSplit ? ", for one part of them at a time" : "");
}

std::string describeLaunch(const Plan& plan, std::span<const Pass> passes) {
    const Pass& first = passes.front();
    std::string text;
    if (first.repeatsForSlices()) {
        text = fmt::format("for each slice of {} items, ", first.mapping.sliceItems);
    }
    if (!first.mapping.relay) {
        return text + describePass(plan, first);
    }
    const std::int64_t lots = first.mapping.relay->lots;
    text += fmt::format("a relay of {} passes, {}", passes.size(),
                        lots == 1 ? "in turn" : fmt::format("over {} lots", lots));
    for (const Pass& pass : passes) {
        text += "\n- " + describePass(plan, pass);
    }
    return text;
}

std::string describeLengths(const Pipeline& pipeline) {
    std::vector<std::string> lengths;
    for (const Plan& plan : pipeline.firstTransform()) {
        for (int a = 0; a < std::ssize(plan.problem.axes); ++a) {
            if (const Axis& axis = plan.problem.axes[a]; axis.isConvolved()) {
                const int segments = plan.grid.find(a, GridAxis::Kind::Segments);
                lengths.push_back(fmt::format(
                    "{} on axis {}{}", plan.schedule.lengths[a], axis.label,
                    segments < 0 ? ""
                                 : fmt::format(" ({} segments)", plan.grid.axes[segments].extent.bound)));
            }
        }
    }
    return fmt::to_string(fmt::join(lengths, ", "));
}

} // namespace

std::string describe(const Pipeline& pipeline, const Problem& problem) {
    const Plan& main = pipeline.main();
    constexpr std::array methods{"fft", "overlap-save", "direct"};
    std::string text =
        fmt::format("method: {}, {} {}\ntransform lengths: {}\nfused: {}\n",
                    methods[static_cast<int>(main.schedule.method)], main.problem.isReal ? "real" : "complex",
                    isDouble(main.problem.type) ? "double" : "float", describeLengths(pipeline),
                    fmt::join(fusedOperations(pipeline, problem), ", "));
    if (!pipeline.isFused) {
        text += "unfused: an operation takes launches of its own\n";
    }
    text += fmt::format("passes: {}\nlaunches: {}\nworkspace bytes: {}\nkernel bytes: {}\n",
                        pipeline.transformPasses(), pipeline.launches(), pipeline.workspace.bytes,
                        pipeline.filterBytes());
    for (int launch = 0; const Plan& plan : pipeline.plans) {
        for (const std::span<const Pass> passes : byLaunch(plan.passes)) {
            text += fmt::format("launch {}: {}\n", ++launch, describeLaunch(plan, passes));
        }
        for (const Pass& pass : plan.finishingPasses) {
            text += fmt::format("launch {}: finish {} sums or peaks\n  {} work-groups of {} threads\n",
                                ++launch, pass.finishing->tasks.size(), pass.groups(), pass.mapping.threads);
        }
    }
    return text;
}

std::vector<std::string> fusedOperations(const Pipeline& pipeline, const Problem& problem) {
    const Plan& plan = pipeline.main();
    bool pads = false;
    bool crops = false;
    for (std::size_t a = 0; a < plan.problem.axes.size(); ++a) {
        const Axis& axis = plan.problem.axes[a];
        const std::int64_t length = plan.schedule.lengths[a];
        if (axis.isConvolved() && length != axis.period()) {
            const Interval taken = axis.output.stored() - plan.problem.delays(axis);
            pads = pads || length > axis.input.count || !axis.input.stored().contains(taken);
            crops = crops || length > axis.output.count ||
                    plan.grid.find(static_cast<int>(a), GridAxis::Kind::Segments) >= 0;
        }
    }

    const auto isInTransform = [&](Array array) {
        return (problem.*array.operand).function &&
               std::ranges::any_of(pipeline.plans, [&](const Plan& each) {
                   const Operand& input = each.problem.input;
                   return (each.problem.*array.operand).function && (input.hasMemory || input.function);
               });
    };
    const std::initializer_list<std::pair<bool, const char*>> all{
        {isInTransform(inputArray), "onLoad"},
        {pads, "pad"},
        {plan.problem.kind == Problem::Kind::Convolution, "multiply"},
        {plan.problem.onSpectrum != nullptr, "onSpectrum"},
        {true, "scale"},
        {crops, "crop"},
        {isInTransform(outputArray), "onStore"}};
    std::vector<std::string> operations;
    for (const auto& [isFused, name] : all) {
        if (isFused) {
            operations.emplace_back(name);
        }
    }
    return operations;
}

} // namespace gpuconv::fusion
