#include "support/named_targets.hpp"

#include "support/architectures.hpp"
#include "support/fail.hpp"

#include <fmt/ranges.h>

namespace gpuconv {
namespace {

struct NamedTarget {
    std::string_view name;
    Target target;
};

constexpr DeviceLimits limitsOf(std::int64_t sharedKiB, std::int64_t threads, std::int64_t memoryGiB) {
    return {sharedKiB << 10, threads, 255, memoryGiB << 30, memoryGiB << 30, true};
}

/// An NVIDIA card whose kernels can have `sharedKiB` of shared memory. A multiprocessor has 1 KiB more,
/// because CUDA reserves that much for each work-group.
constexpr Target cudaCard(std::int64_t sharedKiB, std::int64_t memoryGiB, SpeedHints speed) {
    speed.sharedBytesPerUnit = (sharedKiB + 1) << 10;
    return {Dialect::Cuda, limitsOf(sharedKiB, 1024, memoryGiB), 32, speed, architectures::nvidiaFeatures(8)};
}

/// The same card through OpenCL or Vulkan, whose work-groups can have only 48 KiB of shared memory.
constexpr Target through(Dialect dialect, Target card) {
    card.dialect = dialect;
    card.limits.sharedBytes = 48 << 10;
    if (dialect == Dialect::Vulkan) {
        card.features = {.relays = true};
        card.speed.sharedBytesPerUnit = 100 << 10;
        card.speed.leastCacheBytesPerUnit = 156 << 10;
        card.speed.isNvidiaVulkan = true;
    }
    return card;
}

constexpr Target h100 = cudaCard(227, 80, {.units = 132, .bytesPerCycle = 12.8, .cacheBytes = 50 << 20});

Target cardOf(Dialect dialect, DeviceLimits limits, const SpeedHints& speed, bool float64) {
    limits.registers = speed.registersPerThread;
    limits.float64 = float64;
    return {dialect, limits, 0, speed};
}

NamedTarget amdCard(std::string_view name, std::int64_t sharedKiB, std::int64_t memoryGiB, int units) {
    return {name, cardOf(Dialect::Hip, limitsOf(sharedKiB, 1024, memoryGiB), architectures::amd(name, units),
                         true)};
}

/// An Intel GPU, through OpenCL. Only those whose narrowest subgroup has 16 lanes have fp64.
Target intelCard(DeviceLimits limits, int leastLanes, int cores) {
    return cardOf(Dialect::OpenCl, limits, architectures::intel(leastLanes, cores), leastLanes == 16);
}

/// An Apple GPU, through Vulkan on MoltenVK.
Target appleChip(std::int64_t memoryGiB, int cores) {
    return cardOf(Dialect::Vulkan, limitsOf(32, 1024, memoryGiB), architectures::apple(cores), false);
}

const std::vector<NamedTarget>& targets() {
    static const std::vector<NamedTarget> all{
        {"sm_80", cudaCard(163, 80, {.units = 108, .bytesPerCycle = 13.4, .cacheBytes = 40 << 20})}, // A100
        {"sm_89", cudaCard(99, 24,
                           {.units = 128,
                            .threadsPerUnit = 1536,
                            .bytesPerCycle = 3.1,
                            .float64Slowdown = 64,
                            .cacheBytes = 72 << 20})}, // RTX 4090
        {"sm_90", h100},
        {"sm_90-opencl", through(Dialect::OpenCl, h100)},
        {"sm_90-vulkan", through(Dialect::Vulkan, h100)},
        {"sm_100",
         cudaCard(227, 180, {.units = 148, .bytesPerCycle = 26.5, .cacheBytes = 126 << 20})}, // B200
        {"sm_120", cudaCard(99, 32,
                            {.units = 170,
                             .threadsPerUnit = 1536,
                             .bytesPerCycle = 4.4,
                             .float64Slowdown = 64,
                             .cacheBytes = 96 << 20})},         // RTX 5090
        amdCard("gfx90a", 64, 64, 104),                         // MI210
        amdCard("gfx942", 64, 192, 304),                        // MI300X
        amdCard("gfx950", 160, 288, 256),                       // MI355X
        amdCard("gfx1030", 64, 32, 30),                         // Radeon PRO W6800
        amdCard("gfx1100", 64, 24, 48),                         // RX 7900 XTX
        amdCard("gfx1201", 64, 16, 32),                         // RX 9070 XT
        {"xe-lp", intelCard(limitsOf(64, 512, 16), 8, 6)},      // Iris Xe
        {"xe-hpg", intelCard(limitsOf(64, 1024, 16), 8, 32)},   // Arc A770
        {"xe-hpc", intelCard(limitsOf(128, 1024, 64), 16, 64)}, // One stack of a Max 1550
        {"xe2", intelCard(limitsOf(128, 1024, 12), 16, 20)},    // Arc B580
        {"apple-m1", appleChip(16, 8)},
        {"apple-m4-max", appleChip(48, 40)},
        {"opencl", {Dialect::OpenCl, limitsOf(32, 256, 8), 0, {}}}, // Within nearly any OpenCL GPU
        {"vulkan", {Dialect::Vulkan, limitsOf(32, 256, 8), 0, {}}}, // Within nearly any desktop Vulkan GPU
    };
    return all;
}

} // namespace

std::vector<std::string> targetNames() {
    std::vector<std::string> names;
    names.reserve(targets().size());
    for (const NamedTarget& entry : targets()) {
        names.emplace_back(entry.name);
    }
    return names;
}

Target namedTarget(std::string_view name) {
    for (const NamedTarget& entry : targets()) {
        if (entry.name == name) {
            return entry.target;
        }
    }
    fail(ErrorCode::InvalidArgument, "there is no target '{}'; the targets are {}", name,
         fmt::join(targetNames(), ", "));
}

} // namespace gpuconv
