#include "support/architectures.hpp"

#include <algorithm>
#include <array>

namespace gpuconv::architectures {
namespace {

/// The figures of one unit of an AMD architecture. `bytesPerCycle` and `cacheKiB` are a unit's shares of the
/// bandwidth and of the last-level cache, in the card that is named beside its row of `amdUnits`.
struct AmdUnit {
    std::string_view prefix;
    int lanes;
    int registerKiB;
    std::int64_t sharedKiB;
    double bytesPerCycle;
    double float64Slowdown;
    std::int64_t cacheKiB;
};

/// A GPU takes the first row whose `prefix` is in its name. Cache and bandwidth are listed because the
/// runtime reports only the L2 cache, not the larger one behind it, and a memory clock that is from a half to
/// an eighth of what the real bandwidth implies.
constexpr std::array<AmdUnit, 12> amdUnits{{
    {"gfx90a", 64, 512, 64, 9.3, 1, 79},      // MI210
    {"gfx94", 64, 512, 64, 8.3, 1, 862},      // MI300X
    {"gfx95", 64, 512, 160, 13, 1, 1024},     // MI355X
    {"gfx101", 32, 512, 128, 11.8, 16, 205},  // RX 5700 XT
    {"gfx103", 32, 512, 128, 7.4, 16, 3277},  // RX 6900 XT
    {"gfx1100", 32, 768, 128, 8, 32, 2048},   // RX 7900 XTX
    {"gfx1101", 32, 768, 128, 8.6, 32, 2185}, // RX 7800 XT
    {"gfx1102", 32, 512, 128, 6.8, 32, 2048}, // RX 7600
    {"gfx1151", 32, 768, 128, 4.4, 32, 1638}, // Radeon 8060S
    {"gfx11", 32, 512, 128, 5.5, 32, 341},    // Radeon 780M
    {"gfx12", 32, 768, 128, 6.7, 32, 2048},   // RX 9070 XT
    {"", 64, 256, 64, 8, 4, 64},              // GCN, and the MI100
}};

} // namespace

SpeedHints amd(std::string_view name, int units) {
    const AmdUnit& unit = *std::ranges::find_if(
        amdUnits, [&](const AmdUnit& row) { return name.find(row.prefix) != std::string_view::npos; });
    return {.units = units,
            .lanes = unit.lanes,
            .sharedBytesPerUnit = unit.sharedKiB << 10,
            .registersPerUnit = unit.registerKiB * 256,
            .threadsPerUnit = 2048,
            .bytesPerCycle = unit.bytesPerCycle,
            .float64Slowdown = unit.float64Slowdown,
            .cacheBytes = units * unit.cacheKiB << 10,
            .registersPerThread = 256,
            .registerDemand = 1.65};
}

/// On Intel's GPUs a hardware thread has 128 registers, each as wide as the narrowest subgroup. The compiler
/// uses wider subgroups for a kernel that needs few registers. The bandwidth and the cache are those of the
/// Arc A770 and B580.
SpeedHints intel(int leastLanes, int units) {
    const bool isWide = leastLanes >= 16;
    return {.units = units,
            .lanes = 16,
            .sharedBytesPerUnit = 128 << 10,
            .registersPerUnit = 128 * 1024,
            .threadsPerUnit = 2048,
            .bytesPerCycle = 8.4,
            .float64Slowdown = 16,
            .cacheBytes = std::int64_t{units} * (isWide ? 922 : 512) << 10,
            .registersPerThread = 128,
            .registerDemand = 1.7};
}

/// Apple publishes the sizes of neither its registers nor its caches. These figures are what others have
/// measured on the M1, except `registerDemand`, which is a guess.
SpeedHints apple(int units) {
    return {.units = units,
            .lanes = 32,
            .sharedBytesPerUnit = 64 << 10,
            .registersPerUnit = 208 * 256,
            .threadsPerUnit = 3072,
            .bytesPerCycle = 8,
            .cacheBytes = std::int64_t{units} << 20,
            .registersPerThread = 128,
            .registerDemand = 1.5};
}

} // namespace gpuconv::architectures
