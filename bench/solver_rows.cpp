#include "job_suite.hpp"
#include "split_step.hpp"
#include "whole_jobs.hpp"

#include <fmt/format.h>

#include <numbers>

namespace gpuconv::bench {
namespace {

using std::numbers::pi;

/// A side of a square or a cube with about `shrink` times fewer points.
std::int64_t shrunkSide(std::int64_t side, int rank, std::int64_t shrink) {
    return std::max<std::int64_t>(std::llround(static_cast<double>(side) / std::pow(shrink, 1.0 / rank)), 4);
}

/// Steps of a non-linear Schroedinger equation, as one call of a chain and as a call for each step.
std::vector<JobFigures> timeSplitSteps(const Device& device, std::int64_t shrink) {
    constexpr int steps = 100;
    constexpr std::int64_t batch = 8;
    const std::int64_t n = shrunkSide(4096, 2, shrink);
    const ConvolutionSpec spec = splitStep(batch, n);
    const Chain chain(device, {spec});
    const Convolution step(device, spec);

    const std::vector<float> start = noise(2 * batch * n * n, 1000003);
    Buffer chained(device, ConstView(start).as(Type::ComplexFloat32));
    Buffer stepped(device, ConstView(start).as(Type::ComplexFloat32));
    const Work runChain = [&] { chain.apply(chained, chained, ApplyOptions().repeats(steps)); };
    const Work runSteps = [&] {
        for (int i = 0; i < steps; ++i) {
            step.apply(stepped, stepped);
        }
    };
    runChain();
    runSteps();
    const auto lastItem = [&](const Buffer& buffer) {
        std::vector<float> parts(2 * n * n);
        copy(device, buffer.subview((batch - 1) * n * n).as(Type::Float32), parts);
        return parts;
    };
    const std::vector<float> expected = lastItem(stepped);
    const double error =
        relativeError(lastItem(chained), std::vector<double>(expected.begin(), expected.end()));

    constexpr double budget = 1000;
    return {{fmt::format("c32 {0}x{0}, {1} split steps as a chain", n, steps), batch,
             timeOf(device, runChain, budget), timeOf(device, runSteps, budget), "a call for each step",
             error, steps * 1e-6, chain.info().launches(steps)}};
}

/// The potential of a mesh of charges. With `sums`, also the energy and the virial's six parts, for each
/// mesh.
ConvolutionSpec ewaldSpec(Type type, const Shape& shape, bool sums) {
    return ConvolutionSpec(type, shape).axes({1, 2, 3}).mode(Mode::Circular).onSpectrum([=](const Bin& b) {
        constexpr double width = 0.6; // Of the screening charge, squared and halved, in cells.
        const std::array k{2 * pi * b.frequency(1), 2 * pi * b.frequency(2), 2 * pi * b.frequency(3)};
        const Expr square = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
        const Expr inverse = select(b.isDc(), 0, 1 / square);
        const Expr green = 4 * pi * exp(-width * square) * inverse;
        const Expr energy = b.weight() / 2 * green * norm(b.value());
        const Expr strain = -2 * (inverse + width) * energy;
        const auto sum = [&](const std::string& name, const Expr& term) {
            sums ? b.sum(Array(name, type, {shape[0], 1, 1, 1}), term) : void();
        };
        sum("0", energy);
        for (int i = 0, part = 0; i < 3; ++i) {
            for (int j = i; j < 3; ++j) {
                sum(std::to_string(++part), i == j ? energy + strain * k[i] * k[j] : strain * k[i] * k[j]);
            }
        }
        return green * b.value();
    });
}

/// The energies are checked in real space, as half the sum of charge times potential.
std::vector<JobFigures> timeEwald(const Device& device, std::int64_t shrink) {
    constexpr std::int64_t batch = 4;
    constexpr int sumCount = 7;
    const std::int64_t n = shrunkSide(256, 3, shrink);
    const std::int64_t cells = n * n * n;
    const Convolution plain(device, ewaldSpec(Type::Float32, {batch, n, n, n}, false));
    const Convolution summing(device, ewaldSpec(Type::Float32, {batch, n, n, n}, true));

    const std::vector<float> x = noise(batch * cells, 1000003);
    const Buffer charges(device, x);
    Buffer potential(device, Type::Float32, batch * cells);
    Buffer sums(device, Type::Float32, sumCount * batch);
    ApplyOptions options;
    for (int i = 0; i < sumCount; ++i) {
        options.array(std::to_string(i), sums.subview(i * batch, batch));
    }
    const double without = timeOf(device, [&] { plain.apply(charges, potential); });
    const double with = timeOf(device, [&] { summing.apply(charges, potential, options); });

    const std::vector<float> y = potential.read<float>();
    std::vector<double> energies(batch);
    for (std::int64_t i = 0; i < batch * cells; ++i) {
        energies[i / cells] += double{x[i]} * y[i] * static_cast<double>(cells) / 2;
    }
    return {{.problem = fmt::format("r32 {0}x{0}x{0} Ewald with {1} sums", n, sumCount),
             .batch = batch,
             .milliseconds = with,
             .besideMilliseconds = without,
             .beside = "the plan without sums",
             .error = relativeError(sums.read<float>(), energies),
             .launches = summing.info().launches()}};
}

} // namespace

std::vector<JobRow> solverRows() {
    return {{45, timeSplitSteps}, {46, timeEwald}};
}

} // namespace gpuconv::bench
