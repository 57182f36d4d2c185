#include "backend/cuda/compiler.hpp"
#include "execution/planning.hpp"
#include "fusion/planner/planner.hpp"
#include "rows.hpp"
#include "runtime/handles.hpp"
#include "spec/checked_spec.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/named_targets.hpp"

#include <gpuconv/gpuconv.hpp>

#include <algorithm>

namespace gpuconv::test {
namespace {

ConvolutionSpec circular(Type type, const Shape& grid) {
    return ConvolutionSpec(type, grid, grid).mode(Mode::Circular);
}

PlanInfo planOn(const Target& target, const ConvolutionSpec& spec) {
    return detail::Access::make<PlanInfo>(std::make_shared<JobPlan>(makePlan(CheckedSpec(spec).job, target)));
}

/// The bytes that each kernel spills, read from the log of NVIDIA's compiler.
std::vector<int> spilledBytesIn(const std::string& log) {
    std::vector<int> bytes;
    for (std::size_t at = 0; (at = log.find(" bytes spill stores", at + 1)) != std::string::npos;) {
        bytes.push_back(std::stoi(log.substr(log.rfind(' ', at - 1))));
    }
    return bytes;
}

} // namespace

TEST_CASE("What fits a work-group is one launch with no workspace", "[planner]") {
    for (const ConvolutionSpec& spec :
         {circular(Type::ComplexFloat32, {16384}), circular(Type::Float32, {32768}),
          circular(Type::ComplexFloat64, {4099}), circular(Type::ComplexFloat32, {128, 128}),
          ConvolutionSpec(Type::Float32, {16384}, {32767}).mode(Mode::Same)}) {
        const PlanInfo info = planFor("sm_90", spec);
        INFO(info.describe());
        CHECK(info.launches() == 1);
        CHECK(info.workspaceBytes() == 0);
    }
}

TEST_CASE("A few large transforms are spread over the units, unless they may have no workspace",
          "[planner]") {
    const auto pictures = [](std::int64_t count) {
        return ConvolutionSpec(Type::ComplexFloat32, {count, 27, 30, 32}, {27, 30, 32}).mode(Mode::Circular);
    };
    CHECK(planFor("sm_90", pictures(2)).passes() == 2);
    CHECK(planFor("sm_90", pictures(2).workspaceLimit(0)).passes() == 1);
    CHECK(planFor("sm_90", pictures(200)).passes() == 1);

    const PlanInfo prime = planFor("sm_90", FftSpec(Type::ComplexFloat32, {12007}));
    CHECK(prime.launches() == 1);
    CHECK(prime.workspaceBytes() == 0);
}

TEST_CASE("Lines that are one butterfly long go through the tile, so that their stores coalesce",
          "[planner]") {
    for (const std::string& text :
         {planFor(
              "sm_90",
              ConvolutionSpec(Type::Float64, {1 << 20, 13}, {13}).mode(Mode::Circular).method(Method::Fft))
              .describe(),
          planFor("sm_90", FftSpec(Type::ComplexFloat32, {1 << 20, 19}).axes({1})).describe()}) {
        CHECK_THAT(text, Catch::Contains("copied through the tile"));
    }
}

TEST_CASE("Small kernels are summed directly in one launch, and large ones are not", "[planner]") {
    const auto picture = [](std::int64_t taps) {
        return ConvolutionSpec(Type::Float32, {8, 3000, 2000}, {taps, taps}).mode(Mode::Same);
    };
    for (const char* target : {"sm_90", "gfx90a"}) {
        for (const ConvolutionSpec& spec :
             {picture(3), picture(5).boundary(Boundary::Mirror), picture(13).separable(),
              picture(3).variable(1).variable(2), picture(5).decimate(1, 2).decimate(2, 2)}) {
            const PlanInfo info = planFor(target, spec);
            INFO(info.describe());
            CHECK(info.method() == Method::Direct);
            CHECK(info.launches() == 1);
            CHECK(info.workspaceBytes() == 0);
        }
        CHECK(planFor(target, picture(31)).method() != Method::Direct);
    }
}

TEST_CASE("Vulkan's own constants still give a small filter a direct sum", "[planner]") {
    const ConvolutionSpec spec = ConvolutionSpec(Type::Float32, {8, 3000, 2000}, {3, 3}).mode(Mode::Same);
    CHECK(planFor("sm_90-vulkan", spec).method() == Method::Direct);
}

TEST_CASE("A longer transform takes two launches more for each upload", "[planner]") {
    CHECK(planFor("gfx90a", circular(Type::Float32, {1 << 20})).launches() == 3);

    Target tiny = namedTarget("gfx90a");
    tiny.limits.sharedBytes = 16;
    tiny.limits.registers = 36;
    tiny.speed.registerDemand = 1;
    const PlanInfo info = planOn(tiny, circular(Type::ComplexFloat32, {64}));
    CHECK(info.passes() == 3);
    CHECK(info.describe().find("\nlaunches: 5\n") != std::string::npos);
}

TEST_CASE("Passes over items that fit in the cache share a launch", "[planner]") {
    const auto spec = ConvolutionSpec(Type::ComplexFloat32, {1000, 1 << 17}, {1 << 17}).mode(Mode::Circular);
    const PlanInfo info = planFor("sm_90", spec);
    CHECK(info.passes() == 2);
    CHECK(info.launches() == 1);
    CHECK(info.workspaceBytes() == 4 * (1 + 2 * 1000));

    // Its counters are all the workspace that it has.
    const PlanInfo bare = planFor("sm_90", ConvolutionSpec(spec).workspaceLimit(0));
    CHECK(bare.workspaceBytes() == 0);
    CHECK(bare.launches() == 3);
}

TEST_CASE("A halved tile doubles what fits a small shared memory", "[planner]") {
    CHECK(planFor("opencl", circular(Type::ComplexFloat32, {8192})).launches() == 1);
}

TEST_CASE("A limit on the workspace slices the batch evenly", "[planner]") {
    auto spec = ConvolutionSpec(Type::Float32, {10, 1 << 24}, {1 << 24}).mode(Mode::Circular);
    const PlanInfo whole = planFor("gfx90a", spec);
    const std::int64_t perItem = whole.workspaceBytes() / 10;

    const PlanInfo sliced = planFor("gfx90a", spec.workspaceLimit(9 * perItem));
    CHECK(sliced.workspaceBytes() == 5 * perItem);
    CHECK(sliced.launches() == 2 * whole.launches());
    checkFails([&] { planFor("gfx90a", spec.workspaceLimit(perItem - 1)); }, ErrorCode::LimitExceeded,
               fmt::format("needs {} even if", perItem));
    checkFails([&] { planFor("gfx90a", spec.workspaceLimit(-1)); }, ErrorCode::InvalidArgument, "-1 bytes");
}

TEST_CASE("Workspace is the output itself, or one pruned spectrum", "[planner]") {
    CHECK(planFor("gfx90a", circular(Type::ComplexFloat32, {1 << 20})).workspaceBytes() == 0);
    CHECK(planFor("sm_90", circular(Type::Float32, {1 << 20})).workspaceBytes() <= (4 << 20) * 5 / 4);

    // The grid is 512^3, and half of it is padding on the last axis.
    const PlanInfo open =
        planFor("sm_90", ConvolutionSpec(Type::Float32, {256, 256, 256}, {511, 511, 511}).mode(Mode::Same));
    CHECK(open.kernelBytes() == 512 << 20);
    CHECK(open.workspaceBytes() >> 20 == 256);
    CHECK(open.fused() == std::vector<std::string>{"pad", "multiply", "scale", "crop"});
}

TEST_CASE("A short circular kernel does not double an awkward length", "[planner]") {
    const PlanInfo info =
        planFor("sm_90", ConvolutionSpec(Type::ComplexFloat32, {4099}, {9}).mode(Mode::Circular));
    CHECK(stateOf(info).pipeline.main().grid.lengths.back() < 5200);
}

TEST_CASE("Every launch stays within its target's limits", "[planner]") {
    for (const std::string& name : targetNames()) {
        const Target target = namedTarget(name);
        for (const bench::Row& row : bench::rows()) {
            if (row.isDouble() && !target.limits.float64) {
                continue;
            }
            INFO(name << ", " << row.name());
            const PlanInfo info = planOn(target, row.spec());
            const fusion::PassSequence taps = stateOf(info).prepare.value_or(fusion::PassSequence());
            for (const auto* passes : {&taps.passes, &stateOf(info).pipeline.main().passes}) {
                for (const fusion::Pass& pass : *passes) {
                    CHECK(pass.mapping.threads <= target.limits.threads);
                    CHECK(pass.sharedBytes() <= target.limits.sharedBytes);
                }
            }
        }
    }
}

TEST_CASE("Double is refused by name on a device without it", "[planner]") {
    Target target = namedTarget("opencl");
    target.limits.float64 = false;
    const auto spec = ConvolutionSpec(Type::Float32, {100}, {9});
    CHECK(planOn(target, spec).source().find("double") == std::string::npos);
    checkFails([&] { planOn(target, ConvolutionSpec(spec).kernelType(Type::Float64)); },
               ErrorCode::Unsupported, "fp64");
}

TEST_CASE("Indices are 64 bits wide only where they must be", "[planner]") {
    const auto isWide = [](std::int64_t rows) {
        const auto spec = ConvolutionSpec(Type::Float32, {rows, 4096}, {4096}).mode(Mode::Circular);
        return planFor("sm_90", spec).source().find("(long long)") != std::string::npos;
    };
    CHECK_FALSE(isWide(500000));
    CHECK(isWide(560000));
}

TEST_CASE("The benchmark's plans compile for sm_90 with next to no spills", "[nvrtc]") {
    if (!isPresent([] { backend::cuda::compilerName({.architecture = 90}); })) {
        return;
    }
    const std::vector<bench::Row>& rows = bench::rows();
    const std::vector<std::string> logs = onThreads(static_cast<int>(rows.size()), [&](int row) {
        return backend::cuda::compile(planFor("sm_90", rows[row].spec()).source(), {90, true}).log;
    });

    for (std::size_t row = 0; row < rows.size(); ++row) {
        INFO(rows[row].name() << "\n" << logs[row]);
        const std::vector<int> spilled = spilledBytesIn(logs[row]);
        REQUIRE(std::ssize(spilled) == planFor("sm_90", rows[row].spec()).launches());
        CHECK(std::ranges::max(spilled) <= 32);
    }
}

TEST_CASE("Cross spectra compile with next to no spills, whatever the memory's speed", "[nvrtc]") {
    if (!isPresent([] { backend::cuda::compilerName({.architecture = 90}); })) {
        return;
    }
    Target target = namedTarget("sm_90");
    target.speed.bytesPerCycle = GENERATE(12.8, 18.4); // Those of an H100 and an H200.
    const Device device =
        borrowedDevice("reference", {"posing", DeviceKind::Gpu, target}, backend::referenceBackend().open(0));
    const signal::SpectralOptions frames{.segment = GENERATE(256, 1024, 4096)};
    const PlanInfo info =
        signal::crossSpectrum(device, Type::Float32, {128, 1 << 20}, frames).parts().front();
    INFO(info.describe());
    const std::vector<int> spilled = spilledBytesIn(backend::cuda::compile(info.source(), {90, true}).log);
    REQUIRE(std::ssize(spilled) == info.launches());
    CHECK(std::ranges::max(spilled) <= 32);
}

} // namespace gpuconv::test
