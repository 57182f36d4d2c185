#include "tuning/scheduler.hpp"

#include "fusion/plan/occupancy.hpp"
#include "fusion/planner/legality.hpp"
#include "support/fail.hpp"
#include "tuning/notation.hpp"

#include <utility>

namespace gpuconv {
namespace {

using fusion::Schedule;

/// The result of a search that is quicker than this is not worth a file in the disk cache.
constexpr std::chrono::milliseconds quickSearch{2};

/// A device's key in the tuning file. It leaves out the device's number, so that two cards of one model share
/// their schedules, as long as they have the same limits.
std::string keyOf(const DeviceInfo& device, const DeviceLimits& limits) {
    return fmt::format("{} {} shared={},threads={},registers={}", device.id.substr(0, device.id.find(':')),
                       device.name, limits.sharedBytes, limits.threads, limits.registers);
}

tuning::Budget budgetOf(const TuningOptions& options, const DeviceLimits& limits) {
    const double seconds = stateOf(options).seconds;
    const std::int64_t bytes = stateOf(options).memoryBytes.value_or(limits.memoryBytes / 2);
    if (!(seconds > 0)) {
        fail(ErrorCode::InvalidArgument, "the time for measuring is {} seconds; it must be more than 0",
             seconds);
    }
    if (bytes <= 0) {
        fail(ErrorCode::InvalidArgument, "the memory for measuring is {} bytes; it must be more than 0",
             bytes);
    }
    return {tuning::Clock::now(), seconds, std::min(bytes, limits.memoryBytes), stateOf(options).report};
}

} // namespace

Scheduler::Scheduler(const Device& device, Effort effort, const TuningOptions& options)
    : device_(device), file_(tuningFile()) {
    if (effort == Effort::Measure) {
        budget_ = budgetOf(options, device.info().limits);
    }
    try {
        if (file_ && !(budget_ && stateOf(options).again)) {
            entries_ = tuning::readEntries(*file_);
        }
    } catch (const Error& error) {
        provenance_.warning = error.what();
        if (budget_) {
            throw;
        }
    }
}

Schedule Scheduler::choose(const fusion::CanonicalProblem& problem, const Target& target) {
    const auto& device = stateOf(device_);
    if (device.chooser) {
        return device.chooser(problem, target);
    }
    const tuning::Key key{keyOf(device.info, target.limits), tuning::keyOf(problem)};
    for (const Target& assumed : {target, fusion::withDefaultRegisters(target)}) {
        if (const auto known = entries_.find({keyOf(device.info, assumed.limits), key.problem});
            known != entries_.end() && isLegal(known->second, problem, assumed)) {
            provenance_.isTuned = true;
            return known->second;
        }
    }
    if (!budget_ || (provenance_.isTuned && budget_->spent() >= 1)) {
        return estimate(key, problem, target);
    }

    if (file_) {
        tuning::addEntries(*file_, {}); // An unwritable file fails here, before time is spent on measuring.
    }
    entries_[key] = tuning::measureSchedule(device_, problem, target, *budget_);
    provenance_.isTuned = true;
    if (file_) {
        tuning::addEntries(*file_, {{key, entries_[key]}});
    }
    return entries_[key];
}

/// The cost model's choice of schedule. The search for it can take longer than loading the kernels, so its
/// result is kept beside them in the disk cache.
Schedule Scheduler::estimate(const tuning::Key& key, const fusion::CanonicalProblem& problem,
                             const Target& target) const {
    runtime::DiskCache* const cache = stateOf(device_).open->kernels.disk();
    if (cache == nullptr) {
        return fusion::chooseSchedule(problem, target);
    }
    const std::string name = fmt::format("schedule {}\n{} units={}\n{}", GPUCONV_PLANNER_HASH, key.device,
                                         target.speed.units, key.problem);
    if (const auto known = tuning::parseSchedule(cache->find(name).value_or(""));
        known && isLegal(*known, problem, target)) {
        return *known;
    }

    const auto start = tuning::Clock::now();
    Schedule schedule = fusion::chooseSchedule(problem, target);
    if (tuning::Clock::now() - start > quickSearch) {
        cache->store(name, tuning::textOf(schedule));
    }
    return schedule;
}

Provenance Scheduler::takeProvenance() {
    return {std::exchange(provenance_.isTuned, false), provenance_.warning};
}

} // namespace gpuconv
