#include "plan_ahead.hpp"

#include "parallel.hpp"
#include "smooth.hpp"

#include <gpuconv/error.hpp>

namespace gpuconv::bench {

namespace {

/// A generous guess: gpuconv's spectrum and workspace, and the chirps of every plan for the longest axis.
std::int64_t bytesOfPlans(const Row& row) {
    constexpr std::int64_t chirpBytesPerPoint = 200;
    const std::int64_t longest = std::ranges::max(row.transformGrid());
    return 3 * row.paddedBytes() + (isAwkward(longest) ? chirpBytesPerPoint * longest : 0);
}

} // namespace

Plan makePlan(const Row& row, const Device& device) {
    return row.isTransform() ? Plan(Fft(device, row.fftSpec())) : Plan(Convolution(device, row.spec()));
}

std::span<const Row> firstGroup(std::span<const Row> rows, const Device& device, const Rig* rig) {
    // Enough to keep the threads busy, and few enough that results soon appear.
    constexpr std::size_t mostRows = 48;
    const std::int64_t budget = device.info().limits.memoryBytes / 8 * 7;

    std::int64_t plans = 0;
    std::int64_t arrays = 0;
    std::size_t count = 0;
    for (; count < std::min(mostRows, rows.size()); ++count) {
        const Row& row = rows[count];
        const std::int64_t ownArrays = row.inputBytes() + row.outputBytes() + row.kernelBytes();
        plans += bytesOfPlans(row);
        arrays = std::max(arrays, ownArrays + (rig != nullptr ? rig->bytesFor(row) : 0));
        if (count > 0 && plans + arrays > budget) {
            break;
        }
    }
    return rows.first(count);
}

std::vector<std::optional<Plan>> planAhead(std::span<const Row> group, const Device& device, Rig* rig,
                                           bool ownToo, unsigned threads) {
    std::vector<std::optional<Plan>> plans(group.size());
    std::vector<Work> jobs = rig != nullptr ? rig->admit(group) : std::vector<Work>();

    // A row that is alone may need all the memory for its reference first.
    for (std::size_t i = 0; ownToo && group.size() > 1 && i < group.size(); ++i) {
        jobs.emplace_back([&, i] {
            try {
                plans[i] = makePlan(group[i], device);
            } catch (const Error&) {
                plans[i].reset(); // The row's own turn tries again, and reports why not.
            }
        });
    }
    parallelFor(jobs.size(), threads, [&](std::size_t index) { jobs[index](); });
    return plans;
}

} // namespace gpuconv::bench
