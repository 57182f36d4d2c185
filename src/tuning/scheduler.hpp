#pragma once

#include "runtime/handles.hpp"
#include "tuning/file.hpp"
#include "tuning/tuner.hpp"

namespace gpuconv {

/// What `PlanInfo` tells of where a plan's schedules came from.
struct Provenance {
    bool isTuned = false; ///< Whether some schedule was measured, now or for the tuning file.
    std::string warning;  ///< Why the tuning file could not be used; empty if nothing was wrong.
};

/// Gives the schedules of one plan on a device. It takes each from the tuning file if that has a legal one.
/// Otherwise it measures one, with `Effort::Measure`, or takes the cost model's choice.
class Scheduler {
public:
    /// Reads the tuning file. With `Effort::Measure`, it starts the clock for measuring, and throws if the
    /// options or the file cannot be used. Otherwise a bad file only gives a warning in the `Provenance`.
    Scheduler(const Device& device, Effort effort, const TuningOptions& options);

    fusion::Schedule choose(const fusion::CanonicalProblem& problem, const Target& target);

    /// The provenance of the schedules that `choose` has given since the last call of this function.
    Provenance takeProvenance();

private:
    fusion::Schedule estimate(const tuning::Key& key, const fusion::CanonicalProblem& problem,
                              const Target& target) const;

    Device device_;
    std::optional<std::filesystem::path> file_;
    tuning::Entries entries_;
    std::optional<tuning::Budget> budget_; ///< Set only with `Effort::Measure`.
    Provenance provenance_;
};

} // namespace gpuconv
