#include "fusion/describe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace gpuconv::fusion {
namespace {

std::string describe(const fft::Butterfly& butterfly) {
    constexpr std::array suffixes{"", " (real)", " (folded)"};
    return fmt::format("{}{}", butterfly.radix, suffixes[static_cast<int>(butterfly.kind)]);
}

/// "axis 0: 16 x 16, axis 1: 4"
std::string describeFactors(const Problem& problem, const Pass& pass) {
    std::string text;
    int axis = -1;
    for (int d = 0; d < std::ssize(pass.digits); ++d) {
        const auto stage = std::ranges::find(pass.stages, d, &Stage::digit);
        if (stage == pass.stages.end()) {
            continue;
        }
        if (pass.digits[d].axis == axis) {
            text += " x ";
        } else {
            axis = pass.digits[d].axis;
            text += fmt::format("{}axis {}: ", text.empty() ? "" : ", ", problem.axes[axis].label);
        }
        text += describe(stage->butterfly);
    }
    return text;
}

std::string describe(const Problem& problem, const Pass& pass) {
    const bool forward = pass.stages.front().steps.front() == Step::Forward;
    const bool inverse = pass.stages.back().steps.back() == Step::Inverse;
    const char* const work = !inverse ? "forward" : forward ? "forward, multiply, inverse" : "inverse";
    return fmt::format(
        "{} from {} to {}\n  {}\n  {} work-groups of {} threads, {} values and {} bytes of shared memory",
        work, nameOf(pass.source.slot), nameOf(pass.sink.slot), describeFactors(problem, pass), pass.groups(),
        pass.threads, pass.tileSize(), pass.sharedCells() * sizeOf(pass.type));
}

} // namespace

std::string_view nameOf(Slot slot) {
    constexpr std::array<std::string_view, slotCount> names{"input",     "taps",     "output",
                                                            "workspace", "spectrum", "twiddles"};
    return names[static_cast<int>(slot)];
}

std::string describe(const Pass& pass, const Stage& stage) {
    constexpr std::array names{"forward", "multiply", "inverse", "scale and keep"};
    std::vector<std::string_view> steps;
    steps.reserve(stage.steps.size());
    for (const Step step : stage.steps) {
        steps.emplace_back(names[static_cast<int>(step)]);
    }
    return fmt::format("Radix {}, stride {}, {} butterflies: {}", describe(stage.butterfly),
                       pass.digits[stage.digit].weight, pass.butterflies(stage), fmt::join(steps, ", "));
}

std::string describe(const Plan& plan) {
    std::vector<std::string> lengths;
    for (std::size_t a = 0; a < plan.problem.axes.size(); ++a) {
        if (plan.problem.axes[a].convolved) {
            lengths.push_back(fmt::format("{} on axis {}", plan.grid.lengths[a], plan.problem.axes[a].label));
        }
    }

    std::string text = fmt::format(
        "method: fft, {} {}\ntransform lengths: {}\nfused: {}\npasses: {}\nlaunches: {}\nworkspace bytes: "
        "{}\n"
        "kernel bytes: {}\n",
        plan.problem.isReal() ? "real" : "complex", isDouble(plan.problem.workingType()) ? "double" : "float",
        fmt::join(lengths, ", "), fmt::join(fusedOperations(plan), ", "), plan.prepare.size(),
        plan.apply.size(), plan.workspaceBytes, plan.spectrumBytes);
    for (std::size_t p = 0; p < plan.apply.size(); ++p) {
        text += fmt::format("launch {}: {}\n", p + 1, describe(plan.problem, plan.apply[p]));
    }
    return text;
}

std::vector<std::string> fusedOperations(const Plan& plan) {
    bool pads = false;
    bool crops = false;
    for (std::size_t a = 0; a < plan.problem.axes.size(); ++a) {
        pads = pads || plan.grid.lengths[a] > plan.problem.axes[a].input.count;
        crops = crops || plan.grid.lengths[a] > plan.problem.axes[a].output.count;
    }

    std::vector<std::string> operations{"multiply", "scale"};
    if (pads) {
        operations.insert(operations.begin(), "pad");
    }
    if (crops) {
        operations.emplace_back("crop");
    }
    return operations;
}

} // namespace gpuconv::fusion
