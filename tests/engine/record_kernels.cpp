// Writes down the plans and the generated source of the benchmark's rows and of random specs, for each named
// target. A change that is meant to leave kernels alone must leave these files alone: see docs/building.md.
#include "recording_device.hpp"
#include "rows.hpp"
#include "trials/fft_trial.hpp"
#include "trials/operation_trial.hpp"
#include "trials/plain_transform.hpp"

#include <gpuconv/plan_info.hpp>

#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>
#include <future>

namespace gpuconv::test {
namespace {

/// Of each kind: convolutions, convolutions with operations, and transforms.
constexpr unsigned randomSpecs = 100;

std::string recordOfRow(const std::string& target, const bench::Row& row) {
    try {
        const PlanInfo info = planFor(target, row.spec());
        return info.describe() + info.source();
    } catch (const Error& error) {
        return error.what();
    }
}

/// The trial really runs, so its record also has the kernels of its taps, its spectra and its adjoints.
std::string recordOfTrial(const std::string& target,
                          const std::function<trials::Outcome(const Device&)>& run) {
    std::set<std::string> sources;
    const trials::Outcome outcome = run(recordingDevice(target, sources));
    return fmt::format("{}\nfault: {}\n{}\n{}", outcome.spec, outcome.fault.value_or("none"), outcome.plans,
                       fmt::join(sources, "\n"));
}

void recordTarget(const std::string& name, const std::filesystem::path& folder) {
    std::filesystem::create_directories(folder);
    const auto write = [&](std::string_view kind, unsigned number, const std::string& record) {
        std::ofstream file(folder / fmt::format("{}-{:03}", kind, number));
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file << record << std::flush;
    };
    for (const bench::Row& row : bench::rows()) {
        write("row", row.id, recordOfRow(name, row));
    }

    std::set<std::string> unused;
    const DeviceLimits limits = recordingDevice(name, unused).info().limits;
    for (unsigned seed = 0; seed < randomSpecs; ++seed) {
        const trials::Population population{.mostElements = 300,
                                            .mostAxes = 4,
                                            .lowersLimits = seed % 2 == 0,
                                            .float64 = limits.float64,
                                            .int64 = limits.int64};
        const auto convolution = [&](const Device& device) {
            return outcomeOf(trials::randomTrial(seed, population), device, seed, trials::plainTransform);
        };
        const auto operations = [&](const Device& device) {
            return trials::outcomeOfOperations(seed, population, device, trials::plainTransform);
        };
        const auto transform = [&](const Device& device) {
            return outcomeOf(trials::randomFftTrial(seed, population), device, seed, trials::plainTransform);
        };
        write("convolution", seed, recordOfTrial(name, convolution));
        write("operations", seed, recordOfTrial(name, operations));
        write("transform", seed, recordOfTrial(name, transform));
    }
}

} // namespace
} // namespace gpuconv::test

int main(int count, char** arguments) try {
    if (count < 2) {
        std::fputs("usage: gpuconv-record-kernels FOLDER [TARGETS]\n", stderr);
        return 2;
    }
    const std::filesystem::path folder = arguments[1];
    std::vector<std::future<void>> records;
    for (const std::string& target :
         count > 2 ? std::vector<std::string>(arguments + 2, arguments + count) : gpuconv::listTargets()) {
        records.push_back(
            std::async(std::launch::async, gpuconv::test::recordTarget, target, folder / target));
    }
    for (std::future<void>& record : records) {
        record.get();
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "gpuconv-record-kernels: %s\n", error.what());
    return 1;
}
