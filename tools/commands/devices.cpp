#include "commands/commands.hpp"

#include <gpuconv/device.hpp>

#include <fmt/format.h>

#include <array>
#include <sstream>

namespace gpuconv::cli {
namespace {

std::string formatBytes(std::int64_t bytes) {
    constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; amount >= 1024; ++unit) {
        amount /= 1024;
    }
    return fmt::format("{:.4g} {}", amount, units[unit]);
}

std::string_view nameOf(DeviceKind kind) {
    switch (kind) {
        case DeviceKind::Gpu: return "GPU";
        case DeviceKind::Cpu: return "CPU";
        case DeviceKind::Interpreter: return "interpreter";
    }
    return "other";
}

void printDevice(const DeviceInfo& device) {
    const DeviceLimits& limits = device.limits;
    fmt::print("{}  {} ({})\n", device.id, device.name, nameOf(device.kind));
    fmt::print("  memory     {}, at most {} in one buffer\n", formatBytes(limits.memoryBytes),
               formatBytes(limits.allocationBytes));
    fmt::print("  shared     {} bytes a work-group\n", limits.sharedBytes);
    fmt::print("  threads    {} a work-group\n", limits.threads);
    fmt::print("  registers  {} a thread\n", limits.registers);
    fmt::print("  float64    {}\n", limits.float64 ? "yes" : "no");
    fmt::print("  int64      {}\n\n", limits.int64 ? "yes" : "no");
}

void printDefault(const DeviceInfo& device) {
    std::istringstream causes(device.whyFallback);
    for (std::string cause; std::getline(causes, cause);) {
        fmt::print("passed over: {}\n", cause);
    }
    if (!device.compiler.empty()) {
        fmt::print("compiler: {}\n", device.compiler);
    }
    fmt::print("default: {}\n", device.id);
}

} // namespace

void runDevices() {
    for (const BackendInfo& backend : listBackends()) {
        if (backend.devices.empty()) {
            fmt::print("{}  not available: {}\n\n", backend.name, backend.whyMissing);
        }
        for (const DeviceInfo& device : backend.devices) {
            printDevice(device);
        }
    }
    printDefault(Device::open().info());
}

} // namespace gpuconv::cli
