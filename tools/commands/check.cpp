#include "commands/commands.hpp"

#include "commands/open_device.hpp"
#include "support/progress_bar.hpp"
#include "support/refuse.hpp"
#include "trials/fft_trial.hpp"
#include "trials/operation_trial.hpp"
#include "trials/plain_transform.hpp"
#include "trials/random_trial.hpp"
#include "trials/run.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>

namespace gpuconv::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// After a lost device every case fails, and more reports add nothing.
constexpr unsigned mostFailures = 20;

/// Half of the cases are small under lowered limits, to reach many passes. The others take the device's own.
/// Of every four rounds, one has operations and one has plain transforms.
trials::Outcome outcomeOfCase(unsigned number, const Device& device) {
    constexpr std::array<trials::Population, 8> populations{{
        {150},
        {3000, 3, false},
        {5000},
        {20000, 1, false},
        {150},
        {50000, 3, false},
        {1000},
        {400000, 2, false},
    }};
    trials::Population population = populations[number % populations.size()];
    population.float64 = device.info().limits.float64;
    population.int64 = device.info().limits.int64;
    switch (number / populations.size() % 4) {
        case 1: return outcomeOfOperations(number, population, device, trials::plainTransform);
        case 3: return outcomeOf(randomFftTrial(number, population), device, number, trials::plainTransform);
        default: return outcomeOf(randomTrial(number, population), device, number, trials::plainTransform);
    }
}

/// The cases of one run, which any number of threads take in turn.
class Sweep {
public:
    explicit Sweep(Device device) : device_(std::move(device)) {}

    void runCase(unsigned number) {
        const trials::Outcome outcome = outcomeOfCase(number, device_);

        const std::scoped_lock lock(mutex_);
        ++finished_;
        if (outcome.isUnsupported) {
            ++skipped_;
            whySkipped_ = outcome.fault.value_or("");
            whySkipped_.resize(std::min(whySkipped_.size(), whySkipped_.find('\n')));
        } else if (outcome.fault) {
            ++failed_;
            bar_.erase();
            fmt::print("case {} failed: {}\n{}\nto repeat it: {}\n\n", number, outcome.spec, *outcome.fault,
                       commandFor(number));
            std::fflush(stdout);
        }
    }

    void runFor(std::chrono::duration<double> time) {
        const Clock::time_point start = Clock::now();
        const auto done = [&] { return (Clock::now() - start) / time; };

        // Most of a case's time goes to compiling and to the exact result, both on the host.
        std::vector<std::future<void>> workers(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
        for (std::future<void>& worker : workers) {
            worker = std::async(std::launch::async, [&] {
                while (const std::optional<unsigned> number = nextCase(done())) {
                    runCase(*number);
                }
            });
        }
        for (std::future<void>& worker : workers) {
            while (worker.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) {
                const std::scoped_lock lock(mutex_);
                bar_.show(done(), fmt::format("{} cases, {} failed", finished_, failed_));
            }
            worker.get();
        }
    }

    void conclude() const {
        bar_.erase();
        const DeviceInfo& info = device_.info();
        if (failed_ > 0) {
            refuse("{} of {} cases failed on {} ({})", failed_, finished_, info.id, info.name);
        }
        fmt::print("{} of {} cases passed on {} ({}){}\n", finished_ - skipped_, finished_, info.id,
                   info.name, info.limits.float64 ? "" : "; double was skipped, since the device lacks it");
        if (skipped_ > 0) {
            fmt::print("{} were skipped, the last because {}\n", skipped_, whySkipped_);
        }
    }

private:
    std::optional<unsigned> nextCase(double done) {
        const std::scoped_lock lock(mutex_);
        const bool goesOn = started_ == 0 || (done < 1 && failed_ < mostFailures);
        return goesOn ? std::optional(started_++) : std::nullopt;
    }

    std::string commandFor(unsigned number) const {
        const char* const limits = std::getenv("GPUCONV_LIMITS");
        return fmt::format("{}gpuconv check --device {} --case {}",
                           limits == nullptr ? "" : fmt::format("GPUCONV_LIMITS='{}' ", limits),
                           device_.info().id, number);
    }

    Device device_;
    std::mutex mutex_;
    ProgressBar bar_;
    unsigned started_ = 0;
    unsigned finished_ = 0;
    unsigned failed_ = 0;
    unsigned skipped_ = 0;
    std::string whySkipped_;
};

} // namespace

void runCheck(const CheckOptions& options) {
    Sweep sweep(openDevice(options.device));
    options.onlyCase ? sweep.runCase(*options.onlyCase)
                     : sweep.runFor(std::chrono::duration<double>(options.seconds));
    sweep.conclude();
}

} // namespace gpuconv::cli
