#include "report.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gpuconv::bench {

namespace {

constexpr std::string_view tableLayout =
    "{:>2}  {:<24} {:>6} {:>8} {:>8} {:>8} {:>6} {:>6} {:>9} {:>7} {:>7} {:>8} {:>7} {:>7}\n";

/// Empty if there is no value.
template <class T>
std::string cell(std::string_view format, const std::optional<T>& value) {
    return value ? fmt::format(fmt::runtime(format), *value) : std::string();
}

std::string timeCell(const Outcome& outcome) {
    return outcome.failure.empty() ? cell("{:.4f}", outcome.milliseconds) : "failed";
}

std::string failureLine(std::string_view who, const Outcome& outcome) {
    return outcome.failure.empty() ? "" : fmt::format("    {} failed: {}\n", who, outcome.failure);
}

std::optional<double> percentOfTarget(const Result& result) {
    if (const std::optional<double> ratio = result.ratio()) {
        return 100 * *ratio / result.row.target;
    }
    return std::nullopt;
}

} // namespace

std::string tableHeader() {
    return "Milliseconds for one apply. The ratio is the faster cuFFT pipeline's time over gpuconv's.\n" +
           fmt::format(tableLayout, "id", "problem", "batch", "gpuconv", "cuFFT", "cuFFT+cb", "ratio",
                       "target", "of target", "floor", "error", "launches", "plan", "wall");
}

std::string tableLines(const Result& result) {
    const Row& row = result.row;
    return fmt::format(tableLayout, row.id, row.name(), row.batch, timeCell(result.gpuconv),
                       timeCell(result.multiplyKernel), timeCell(result.callback),
                       cell("{:.2f}", result.ratio()), fmt::format("{:.2f}", row.target),
                       cell("{:.0f} %", percentOfTarget(result)), cell("{:.4f}", result.floorMilliseconds),
                       cell("{:.1e}", result.error), cell("{}", result.launches),
                       cell("{:.0f}", result.planMilliseconds),
                       fmt::format("{:.0f}", result.wallMilliseconds)) +
           failureLine("gpuconv", result.gpuconv) +
           failureLine("cuFFT with a multiply kernel", result.multiplyKernel) +
           failureLine("cuFFT with a callback", result.callback);
}

std::string tableFooter(std::span<const Result> results, const Device& device, const Rig* rig) {
    int count = 0;
    double logRatios = 0;
    double logTargets = 0;
    for (const Result& result : results) {
        if (const std::optional<double> ratio = result.ratio()) {
            ++count;
            logRatios += std::log(*ratio);
            logTargets += std::log(result.row.target);
        }
    }

    std::string text;
    if (rig != nullptr) {
        text += fmt::format("copy rate: {:.0f} GB/s, read plus written, on {}\n", rig->copyRate() / 1e6,
                            rig->deviceName());
    }
    if (count > 0) {
        text += fmt::format("geometric mean of {} rows: {:.2f} times cuFFT, {:.0f} % of target\n", count,
                            std::exp(logRatios / count), 100 * std::exp((logRatios - logTargets) / count));
    }
    return text + fmt::format("device: {} ({})\n", device.info().name, device.info().id);
}

std::string csvHeader() {
    return "id,backend,gpuconv_ms,peer_ms,vkfft_ms,floor_ms,error,launches,workspace_bytes,plan_ms\n";
}

std::string csvLine(const Result& result, const Device& device) {
    return fmt::format("{},{},{},{},,{},{},{},{},{}\n", result.row.id, backendOf(device),
                       cell("{:.6g}", result.gpuconv.milliseconds), cell("{:.6g}", result.peerMilliseconds()),
                       cell("{:.6g}", result.floorMilliseconds), cell("{:.3e}", result.error),
                       cell("{}", result.launches), cell("{}", result.workspaceBytes),
                       cell("{:.1f}", result.planMilliseconds));
}

} // namespace gpuconv::bench
