#include "support/named_targets.hpp"

#include "support/fail.hpp"

#include <fmt/ranges.h>

#include <array>

namespace gpuconv {
namespace {

struct NamedTarget {
    std::string_view name;
    Target target;
};

constexpr DeviceLimits limitsOf(std::int64_t sharedKiB, std::int64_t threads, std::int64_t memoryGiB) {
    return {sharedKiB << 10, threads, 255, memoryGiB << 30, memoryGiB << 30, true};
}

/// A CUDA card also has 1 KiB for each work-group that no kernel can use.
constexpr Target cudaCard(std::int64_t sharedKiB, std::int64_t memoryGiB, SpeedHints speed) {
    speed.sharedBytesPerUnit = (sharedKiB + 1) << 10;
    return {Dialect::Cuda, limitsOf(sharedKiB, 1024, memoryGiB), 32, speed, true};
}

constexpr std::array<NamedTarget, 7> targets{{
    {"sm_80", cudaCard(163, 80, {.units = 108, .bytesPerCycle = 13.4, .cacheBytes = 40 << 20})}, // A100
    {"sm_89", cudaCard(99, 24,
                       {.units = 128,
                        .threadsPerUnit = 1536,
                        .bytesPerCycle = 3.1,
                        .float64Slowdown = 64,
                        .cacheBytes = 72 << 20})},                                                // RTX 4090
    {"sm_90", cudaCard(227, 80, {.units = 132, .bytesPerCycle = 12.8, .cacheBytes = 50 << 20})},  // H100
    {"gfx90a", {Dialect::Hip, limitsOf(64, 1024, 64), 0, {.units = 104, .lanes = 64}}},           // MI210
    {"gfx1030", {Dialect::Hip, limitsOf(64, 1024, 32), 0, {.units = 30, .float64Slowdown = 16}}}, // W6800
    {"opencl", {Dialect::OpenCl, limitsOf(32, 256, 8), 0, {}}}, // Within nearly any OpenCL GPU
    {"vulkan", {Dialect::Vulkan, limitsOf(32, 256, 8), 0, {}}}, // Within nearly any desktop Vulkan GPU
}};

} // namespace

std::vector<std::string> targetNames() {
    std::vector<std::string> names;
    names.reserve(targets.size());
    for (const NamedTarget& entry : targets) {
        names.emplace_back(entry.name);
    }
    return names;
}

Target namedTarget(std::string_view name) {
    for (const NamedTarget& entry : targets) {
        if (entry.name == name) {
            return entry.target;
        }
    }
    fail(ErrorCode::InvalidArgument, "there is no target '{}'; the targets are {}", name,
         fmt::join(targetNames(), ", "));
}

} // namespace gpuconv
