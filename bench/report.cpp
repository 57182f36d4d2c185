#include "report.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

namespace gpuconv::bench {

namespace {

constexpr std::string_view tableLayout =
    "{:>8}  {:<24} {:>6} {:>8} {:>8} {:>8} {:>6} {:>6} {:>9} {:>7} {:>7} {:>8} {:>7} {:>7}\n";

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

/// How much longer than its peer a plan takes.
std::string extraCell(std::optional<double> ratio) {
    return ratio ? fmt::format("{:+.1f} %", 100 * (1 / *ratio - 1)) : "";
}

std::string header(std::string_view caption, std::string_view peer, std::string_view next) {
    return fmt::format("Milliseconds for one apply. The ratio is {} time over gpuconv's.\n", caption) +
           fmt::format(tableLayout, "id", "problem", "batch", "gpuconv", peer, next, "ratio", "target",
                       "of target", "floor", "error", "launches", "plan", "wall");
}

/// The rows that share a geometric mean.
std::string_view groupOf(const Row& row) {
    if (row.isTransform()) {
        return row.form == Form::Forward ? "forward transforms" : "inverse transforms";
    }
    if (row.operations != Operations::None) {
        return row.operations == Operations::Formulas ? "rows with formulas" : "rows with a window array";
    }
    return "rows";
}

struct LogSums {
    int count = 0;
    double ratios = 0;
    double targets = 0;
};

} // namespace

std::string tableHeader(Suite suite) {
    switch (suite) {
        case Suite::Operations: return header("the plain plan's", "plain", "extra");
        case Suite::Fft: return header("cuFFT's", "cuFFT", "");
        case Suite::Convolution: break;
    }
    return header("the faster cuFFT pipeline's", "cuFFT", "cuFFT+cb");
}

std::string tableLines(const Result& result) {
    const Row& row = result.row;
    return fmt::format(
               tableLayout, row.label(), row.name(), row.batch, timeCell(result.gpuconv),
               timeCell(result.peer),
               row.operations == Operations::None ? timeCell(result.callback) : extraCell(result.ratio()),
               cell("{:.2f}", result.ratio()), fmt::format("{:.2f}", row.target),
               cell("{:.0f} %", percentOfTarget(result)), cell("{:.4f}", result.floorMilliseconds),
               cell("{:.1e}", result.error), cell("{}", result.launches),
               cell("{:.0f}", result.planMilliseconds), fmt::format("{:.0f}", result.wallMilliseconds)) +
           failureLine("gpuconv", result.gpuconv) + failureLine("cuFFT", result.peer) +
           failureLine("cuFFT with a callback", result.callback);
}

std::string tableFooter(Suite suite, std::span<const Result> results, const Device& device, const Rig* rig) {
    std::map<std::string_view, LogSums> groups;
    for (const Result& result : results) {
        if (const std::optional<double> ratio = result.ratio()) {
            LogSums& sums = groups[groupOf(result.row)];
            ++sums.count;
            sums.ratios += std::log(*ratio);
            sums.targets += std::log(result.row.target);
        }
    }

    std::string text;
    if (rig != nullptr) {
        text += fmt::format("copy rate: {:.0f} GB/s, read plus written, on {}\n", rig->copyRate() / 1e6,
                            rig->deviceName());
    }
    for (const auto& [group, sums] : groups) {
        const double ratio = std::exp(sums.ratios / sums.count);
        text += fmt::format("geometric mean of {} {}: {}, {:.0f} % of target\n", sums.count, group,
                            suite == Suite::Operations ? extraCell(ratio) + " on the plain plan"
                                                       : fmt::format("{:.2f} times cuFFT", ratio),
                            100 * ratio / std::exp(sums.targets / sums.count));
    }
    return text + fmt::format("device: {} ({})\n", device.info().name, device.info().id);
}

std::string csvHeader() {
    return "id,backend,gpuconv_ms,peer_ms,vkfft_ms,floor_ms,error,launches,workspace_bytes,plan_ms\n";
}

std::string csvLine(const Result& result, const Device& device) {
    return fmt::format("{},{},{},{},,{},{},{},{},{}\n", result.row.label(), backendOf(device),
                       cell("{:.6g}", result.gpuconv.milliseconds), cell("{:.6g}", result.peerMilliseconds()),
                       cell("{:.6g}", result.floorMilliseconds), cell("{:.3e}", result.error),
                       cell("{}", result.launches), cell("{}", result.workspaceBytes),
                       cell("{:.1f}", result.planMilliseconds));
}

} // namespace gpuconv::bench
