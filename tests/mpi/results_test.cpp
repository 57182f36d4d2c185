#include "mpi/comparison.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/test_device.hpp"

#include <gpuconv/convolution.hpp>

#include <algorithm>

namespace gpuconv::test {
namespace {

using trials::Trial;

/// Without what only one device has. Two thirds have a long first axis, so that every rank has work.
Trial distributableTrial(unsigned seed) {
    trials::Dice dice(seed);
    for (;;) {
        Trial trial = trials::randomTrial(
            dice.between(0, 999999999),
            {.mostElements = seed % 3 == 0 ? 60 : 400, .mostAxes = 5, .isDistributable = true});
        const trials::Problem problem(trial);
        const trials::Axis& cut = *std::ranges::find_if(problem.axes, &trials::Axis::convolved);
        const bool repeatsOften = problem.reach(cut).count + cut.lags.count >
                                  20 * std::min(cut.samples, cut.grid > 0 ? cut.grid : cut.samples);
        if (!trial.prepareInput && !trials::isWideInteger(trial.typeOfInput()) && !repeatsOften &&
            (seed % 3 == 0 || cut.samples >= 6)) {
            trial.callerWorkspace = false;
            trial.planarInput = trials::isComplex(trial.typeOfInput()) && dice.oneIn(5);
            trial.planarKernel = trials::isComplex(trial.typeOfKernel()) && dice.oneIn(5);
            trial.planarOutput =
                trial.inPlace ? trial.planarInput : trials::isComplex(trial.typeOfOutput()) && dice.oneIn(5);
            const bool hasManyViews = trial.matrix && std::max(problem.axes[problem.rowAxis].window.count,
                                                               problem.axes[problem.rowAxis + 1].samples) > 3;
            trial.separateInputs = trial.separateInputs && !hasManyViews;
            trial.separateOutputs = trial.separateOutputs && !hasManyViews;
            trial.separateEntries = trial.separateEntries && !hasManyViews;
            return trial;
        }
    }
}

/// Runs the trials, and checks that each scheme had a share of them.
void checkSchemes(int count, const std::vector<std::string>& schemes,
                  const std::function<std::string(unsigned)>& check) {
    std::vector<std::string> plans;
    for (const unsigned seed : seedsFor(count)) {
        CHECK_NOTHROW(plans.push_back(check(seed)));
    }
    for (const std::string& scheme :
         worldSize() > 1 && plans.size() >= 100 ? schemes : std::vector<std::string>()) {
        INFO(scheme);
        CHECK(std::ranges::count_if(plans, [&](const std::string& plan) {
                  return plan.find(scheme) != std::string::npos;
              }) >= 10);
    }
}

void checkScheme(const std::string& description, const std::string& scheme) {
    CHECK(description.find(worldSize() > 1 ? scheme : "all on one rank") != std::string::npos);
}

} // namespace

TEST_CASE("Random convolutions across ranks are exact", "[random]") {
    checkSchemes(400, {"halos", "dealt out", "folded"},
                 [](unsigned seed) { return checkExactly(distributableTrial(seed), seed); });
}

TEST_CASE("Operations across ranks see global indices and frequencies", "[random]") {
    checkSchemes(200, {"halos", "dealt out", "folded"},
                 [](unsigned seed) { return checkWithOperations(distributableTrial(seed + 50000), seed); });
}

TEST_CASE("Filters without taps, channels and summed spectra work across ranks", "[random]") {
    checkSchemes(100, {"dealt out", "folded"}, [](unsigned seed) {
        trials::Dice dice(seed);
        Trial trial{dice.pick(trials::allTypes),
                    {dice.between(1, 3), dice.between(2, 3), dice.between(1, 70)},
                    {},
                    Mode::Circular};
        trial.axes = {2};
        if (dice.oneIn(2)) {
            trial.input.back() = dice.between(1, 12);
            trial.input.push_back(dice.between(1, 12));
            trial.axes.push_back(3);
        }
        trial.tapless = dice.oneIn(2);
        trial.kernel = trial.tapless ? Shape{1} : Shape(trial.input.begin() + 1, trial.input.end());
        trial.channelAxis = 1;
        trial.summedAxes.assign(dice.between(0, 1), 0);
        return checkWithOperations(trial, seed);
    });
}

TEST_CASE("Random transforms across ranks equal those of one device", "[random]") {
    checkSchemes(200, {"dealt out", "folded"}, [](unsigned seed) {
        return checkTransform(trials::randomFftTrial(seed, {.mostElements = 400, .mostAxes = 4}), seed);
    });
}

TEST_CASE("A plan across ranks may generate its input, and keep only narrow arrays", "[arrays]") {
    const auto [samples, taps] =
        GENERATE(std::pair<Shape, Shape>({17, 9}, {3, 4}), std::pair<Shape, Shape>({17, 9}, {30, 4}),
                 std::pair<Shape, Shape>({90, 1}, {111, 1}));
    const std::int64_t rows = samples[0];
    const std::int64_t columns = samples[1];
    const auto spec =
        ConvolutionSpec(Type::Float32, samples, taps)
            .mode(Mode::Same)
            .kernelType(Type::Int8)
            .generateInput()
            .discardOutput()
            .onLoad([&](const Sample& s) {
                return s.gather({"table", Type::Int16, {rows}}, {rows - 1 - s.index(0)}) + s.index(1);
            })
            .onStore([&](const Sample& s) { s.write({"result", Type::Int32, {rows, columns}}, s.value()); });
    const auto integers = [&]<class T>(T, std::int64_t count) {
        const std::vector<float> noise = randomFloats(count, 5);
        std::vector<T> values(count);
        std::ranges::transform(noise, values.begin(), [](float value) { return static_cast<T>(20 * value); });
        return values;
    };
    const std::vector table = integers(std::int16_t(), rows);
    const std::vector kernel = integers(std::int8_t(), taps[0] * taps[1]);

    std::vector<std::int32_t> expected(rows * columns);
    Convolution(testDevice(), spec)
        .setKernel(kernel)
        .apply(std::vector<ConstView>(), {}, ApplyOptions().array("table", table).array("result", expected));

    mpi::DistributedConvolution plan(MPI_COMM_WORLD, testDevice(), spec);
    const DistributionInfo& info = plan.info();
    std::vector<std::int32_t> own(info.output.count * columns);
    plan.setKernel(ConstView(kernel).subview(info.kernel.first * taps[1]))
        .apply(std::vector<ConstView>(), {}, ApplyOptions().array("table", table).array("result", own));
    CHECK(std::ranges::equal(own, std::span(expected).subspan(info.output.first * columns, own.size())));
}

TEST_CASE("A demagnetising tensor, open along two axes and periodic along one", "[grids]") {
    Trial trial{Type::Float32, {3, 14, 6, 16}, {6, 14, 6, 16}, Mode::Same};
    trial.matrix = Matrix::Symmetric;
    trial.along = {{.axis = 1, .lags = Lags::NonNegative},
                   {.axis = 2, .mode = Mode::Circular},
                   {.axis = 3, .lags = Lags::NonNegative}};
    for (const int axis : {0, 2}) {
        for (int row = 0; row < 3; ++row) {
            for (int column = row; column < 3; ++column) {
                trial.parities.push_back({{row, column},
                                          axis + 1,
                                          (row == axis) != (column == axis) ? Parity::Odd : Parity::Even});
            }
        }
    }
    checkScheme(checkExactly(trial, 1), "dealt out");
}

TEST_CASE("A long complex line with a filter and operations", "[grids]") {
    checkScheme(checkWithOperations({Type::ComplexFloat64, {768}, {768}, Mode::Circular}, 2), "folded");
}

TEST_CASE("A picture with a short kernel", "[grids]") {
    Trial trial{Type::Float32, {41, 30}, {5, 3}, Mode::Same};
    trial.boundary = Boundary::Reflect;
    checkScheme(checkExactly(trial, 3), "halos");
}

TEST_CASE("The transform of a real picture", "[grids]") {
    checkScheme(checkTransform({Type::Float32, {20, 30}}, 4), "dealt out");
}

} // namespace gpuconv::test
