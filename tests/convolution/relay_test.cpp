#include "support/any_schedule.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {

TEST_CASE("A relay that fills the GPU repeats exactly, on two streams and with any batch", "[relay]") {
    const Device& device = testDevice();
    if (device.info().kind != DeviceKind::Gpu || !canRelay(device)) {
        WARN("Skipped: only a GPU that relays runs work-groups side by side");
        return;
    }
    constexpr std::int64_t items = 300;
    constexpr std::int64_t floatsPerItem = 2 << 16;
    auto spec = ConvolutionSpec(Type::ComplexFloat32, {items, 1 << 16}, {1 << 16}).mode(Mode::Circular);
    const auto complexOf = [](Buffer& floats) { return floats.subview(0).as(Type::ComplexFloat32); };
    Buffer input(device, randomFloats(items * floatsPerItem, 1));
    Buffer taps(device, randomFloats(floatsPerItem, 2));

    const auto resultOf = [&](const Buffer& output) {
        std::vector<float> result(output.size());
        output.read(result);
        return result;
    };
    const auto run = [&](const Convolution& plan, const ApplyOptions& options = {}) {
        Buffer output(device, std::vector<float>(input.size()));
        plan.apply(complexOf(input), complexOf(output), options);
        return resultOf(output);
    };
    Convolution relayed(device, spec);
    Convolution apart(device, spec.workspaceLimit(0));
    REQUIRE(relayed.info().launches() < apart.info().launches());
    const std::vector<float> expected = run(relayed.setKernel(complexOf(taps)));
    CHECK(relativeDistance(expected, run(apart.setKernel(complexOf(taps)))) < 1e-6);

    for (const std::int64_t some : {1, 7, 299}) {
        std::vector<float> part = expected;
        std::fill(part.begin() + some * floatsPerItem, part.end(), 0.0F);
        CHECK((run(relayed, ApplyOptions().batch(some)) == part));
    }

    const Stream first(device);
    const Stream second(device);
    Buffer workspace(device, std::vector<float>(relayed.info().workspaceBytes() / sizeof(float), NAN));
    Buffer one(device, Type::Float32, input.size());
    Buffer other(device, Type::Float32, input.size());
    for (int repeat = 0; repeat < 200; ++repeat) {
        relayed.apply(complexOf(input), complexOf(one), ApplyOptions().stream(first));
        relayed.apply(complexOf(input), complexOf(other), ApplyOptions().stream(second).workspace(workspace));
    }
    first.synchronize();
    second.synchronize();
    CHECK((resultOf(one) == expected));
    CHECK((resultOf(other) == expected));
}

TEST_CASE("Several passes become one for a plan that shares their kernel, or has no workspace", "[corners]") {
    const Shape grid = GENERATE(Shape{1, 1024}, Shape{30, 24}, Shape{15, 45});
    const std::int64_t points = grid[0] * grid[1];
    const auto specOf = [&](std::int64_t items) {
        return ConvolutionSpec(Type::Float32, {items, grid[0], grid[1]}, grid).mode(Mode::Circular);
    };
    const std::vector<float> input = randomFloats(3 * points, 1);
    const std::vector<float> taps = randomFloats(points, 2);
    std::vector<float> expected(input.size());
    for (std::int64_t i = 0; i < std::ssize(input); ++i) {
        double sum = 0;
        for (std::int64_t t = 0; t < points; ++t) {
            const std::int64_t row = (i / grid[1] + grid[0] - t / grid[1]) % grid[0];
            const std::int64_t column = (i + points - t) % grid[1];
            sum += double{taps[t]} * input[i / points * points + row * grid[1] + column];
        }
        expected[i] = static_cast<float>(sum);
    }

    const Device device = withSeveralPasses(testDevice());
    Convolution owner(device, specOf(1));
    REQUIRE(owner.info().passes() > 1);
    const Convolution sharing(owner.setKernel(taps).kernel(), specOf(3));
    const Convolution limited = Convolution(device, specOf(3).workspaceLimit(0)).setKernel(taps);
    for (const Convolution* plan : {&sharing, &limited}) {
        CHECK(plan->info().passes() == 1);
        std::vector<float> output(input.size());
        plan->apply(input, output);
        CHECK(relativeDistance(output, expected) < 1e-6);
    }
}

TEST_CASE("What the work-groups of a relay pass to each other is not declared restrict", "[corners]") {
    for (const Type type : {Type::Float32, Type::ComplexFloat32}) {
        const PlanInfo info =
            planFor("sm_90", ConvolutionSpec(type, {300, 1 << 18}, {1 << 18}).mode(Mode::Circular));
        REQUIRE(info.describe().find("relay") != std::string::npos);
        const std::string source = info.source();
        CHECK(source.find("__restrict__ input") != std::string::npos);
        CHECK(source.find("__restrict__ counters,") == std::string::npos);
        CHECK(source.find(type == Type::ComplexFloat32 ? "__restrict__ output" : "__restrict__ workspace") ==
              std::string::npos);
    }
}

} // namespace gpuconv::test
