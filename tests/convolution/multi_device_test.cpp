#include "support/data.hpp"
#include "support/refusals.hpp"
#include "trials/arrays.hpp"
#include "trials/random_trial.hpp"
#include "trials/taps.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {
namespace {

/// The test device beside the interpreter, in turn.
std::vector<Device> someDevices(int count) {
    std::vector<Device> devices;
    std::generate_n(std::back_inserter(devices), count,
                    [&] { return devices.size() % 2 == 0 ? testDevice() : Device::open("reference"); });
    return devices;
}

std::vector<ConstView> constViewsOf(trials::StridedArray& array) {
    const std::vector<View> views = array.memory();
    return {views.begin(), views.end()};
}

} // namespace

TEST_CASE("Random batches on several devices equal those on one", "[devices]") {
    for (unsigned seed = 0, done = 0; done < (testDevice().info().kind == DeviceKind::Interpreter ? 60 : 4);
         ++seed) {
        trials::Trial trial = trials::randomTrial(seed, {});
        const trials::Problem problem(trial);
        if (problem.axes.front().convolved || (trial.matrix && problem.rowAxis == 0) ||
            problem.outputShape().front() < 2) {
            continue;
        }
        ++done;
        trial.offset = 0;
        trial.spoiled = trials::Trial::Spoiled::None;
        trial.callerWorkspace = false;
        INFO(trial.describe());
        const auto spec =
            trial.spec().onStore([](const Sample& s) { return s.value() + s.index(0) + s.extent(0); });

        const auto resultOf = [&](auto plan) {
            trials::Dice dice(seed);
            trials::Arrays arrays(trial, problem);
            arrays.input.assign(trials::noise(dice, problem.inputShape()));
            randomKernel(dice, trial, arrays.kernel);
            trials::StridedArray& applied = trial.prepareInput ? arrays.kernel : arrays.input;
            trials::StridedArray& output = trial.inPlace ? applied : arrays.output;
            plan.setKernel(constViewsOf(trial.prepareInput ? arrays.input : arrays.kernel))
                .apply(constViewsOf(applied), output.memory());
            return output.values(problem.outputShape());
        };
        const trials::ExactArray expected = resultOf(Convolution(testDevice(), spec));
        trials::ExactArray error =
            resultOf(MultiDeviceConvolution(someDevices(static_cast<int>(2 + done % 3)), spec));
        std::ranges::transform(error.values, expected.values, error.values.begin(), std::minus());
        CHECK(error.meanSquare() <= 1e-11 * expected.meanSquare());
    }
}

TEST_CASE("Each device takes its items of the operations' arrays", "[devices]") {
    const Array gains("gains", Type::Float32, {5, 1});
    const Array sums("sums", Type::Float32, {5, 1});
    const auto spec = floats({5, 16}, {16})
                          .mode(Mode::Circular)
                          .onLoad([&](const Sample& s) { return s.value() * s.read(gains) + s.index(0); })
                          .onSpectrum([](const Bin& b) { return b.value() * (b.index(0) + 1); })
                          .onStore([&](const Sample& s) { s.sum(sums, norm(s.value())); });
    const std::vector<float> input = randomFloats(80, 1);
    const std::vector<float> taps = randomFloats(16, 2);
    const std::vector<float> gain = randomFloats(5, 3);
    const auto resultsOf = [&](auto&& plan) {
        std::vector<float> results(85);
        plan.setKernel(taps).apply(
            input, View(results).subview(0, 80),
            ApplyOptions().array("gains", gain).array("sums", View(results).subview(80)));
        return results;
    };

    MultiDeviceConvolution plan(someDevices(2), spec);
    const std::vector<float> expected = resultsOf(Convolution(testDevice(), spec));
    CHECK(relativeDistance(resultsOf(plan), expected) < 1e-6);

    REQUIRE(plan.slab(1) == Slab{3, 2});
    std::vector<float> ofSecond(32);
    std::vector<float> totals(2);
    plan.part(1).apply(ConstView(input).subview(48), ofSecond,
                       ApplyOptions().array("gains", ConstView(gain).subview(3)).array("sums", totals));
    CHECK(relativeDistance(ofSecond, std::span(expected).subspan(48, 32)) < 1e-6);
}

TEST_CASE("What cannot be spread over devices is refused", "[devices]") {
    const auto planning = [](int devices, const ConvolutionSpec& spec) {
        return [=] { const MultiDeviceConvolution plan(someDevices(devices), spec); };
    };
    checkFails(planning(0, floats({4, 8}, {3})), invalid, "the list of devices is empty");
    checkFails(planning(2, floats({4, 8}, {3, 3})), invalid, "must be a batch");
    checkFails(planning(2, floats({4, 8}, {3}).onStore([](const Sample& s) {
                   s.sum({"total", Type::Float32, {1}}, s.value());
               })),
               ErrorCode::Unsupported, "all 4 indices of axis 0");

    MultiDeviceConvolution plan(someDevices(3), floats({2, 8}, {3}).mode(Mode::Same));
    std::vector<float> output(16, 7);
    CHECK(plan.slab(2).count == 0);
    checkFails([&] { plan.part(2); }, invalid, "has no items");
    checkFails([&] { plan.slab(3); }, invalid, "does not exist");
    checkFails([&] { plan.setKernel(Buffer(testDevice(), randomFloats(3, 1))); }, invalid,
               "takes host memory");
    checkFails([&] { plan.apply(randomFloats(16, 1), output); }, ErrorCode::InvalidState,
               "call setKernel first");
    checkFails([&] { plan.setKernel(randomFloats(3, 1)).apply(randomFloats(15, 1), output); }, invalid,
               "the input has 15 elements");
    CHECK(output == std::vector<float>(16, 7));
}

} // namespace gpuconv::test
