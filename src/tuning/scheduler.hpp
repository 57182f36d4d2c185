#pragma once

#include "runtime/handles.hpp"
#include "tuning/file.hpp"
#include "tuning/tuner.hpp"

namespace gpuconv {

/// What `PlanInfo` tells of where a plan's schedules came from.
struct Provenance {
    bool isTuned = false;
    std::string warning; ///< Why the tuning file could not be used.
};

/// Gives the schedules of one plan on a device: from the tuning file, or else by measuring or estimating.
class Scheduler {
public:
    /// With `Effort::Measure`, it throws for options or a tuning file that cannot be used.
    Scheduler(const Device& device, Effort effort, const TuningOptions& options);

    fusion::Schedule choose(const fusion::CanonicalProblem& problem, const Target& target);

    /// Of the schedules since the last call.
    Provenance takeProvenance();

private:
    fusion::Schedule estimate(const tuning::Key& key, const fusion::CanonicalProblem& problem,
                              const Target& target) const;

    Device device_;
    std::optional<std::filesystem::path> file_;
    tuning::Entries entries_;
    std::optional<tuning::Budget> budget_;
    Provenance provenance_;
};

} // namespace gpuconv
