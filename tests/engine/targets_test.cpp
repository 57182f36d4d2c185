#include "support/architectures.hpp"
#include "support/catch.hpp"
#include "support/named_targets.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {

TEST_CASE("AMD's GPUs are known by the names that their drivers give", "[targets]") {
    const SpeedHints instinct = architectures::amd("gfx942:sramecc+:xnack-", 304);
    CHECK(instinct.lanes == 64);
    CHECK((instinct.cacheBytes + (1 << 19)) >> 20 == 256);

    const SpeedHints radeon = architectures::amd("AMD Radeon RX 7900 XTX (radeonsi, gfx1100)", 48);
    CHECK(radeon.lanes == 32);
    CHECK(radeon.cacheBytes >> 20 == 96);
    CHECK(radeon.registersPerUnit * 4 == 768 << 10);

    CHECK(architectures::amd("Ellesmere", 36).registersPerUnit == 65536);
}

TEST_CASE("Intel's and Apple's threads have 128 registers", "[targets]") {
    for (const char* name : {"xe-lp", "xe-hpg", "xe-hpc", "xe2", "apple-m1", "apple-m4-max"}) {
        CHECK(namedTarget(name).limits.registers == 128);
    }
}

TEST_CASE("No real is precise in GLSL, since Metal would not optimise its arithmetic", "[targets]") {
    const auto spec = ConvolutionSpec(Type::Float32, {500, 256}, {500, 256})
                          .axes({1})
                          .sumSpectra({0})
                          .onStore([](const Sample& s) { return sin(s.value()); });
    const std::string source = planFor("apple-m1", spec).source();
    CHECK(source.find("precise") == std::string::npos);
    CHECK(source.find("^ call.zero") != std::string::npos);
}

} // namespace gpuconv::test
