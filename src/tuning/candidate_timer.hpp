#pragma once

#include "fusion/plan/plan.hpp"
#include "runtime/compiled_program.hpp"

#include <chrono>
#include <functional>
#include <map>

namespace gpuconv::tuning {

/// Times schedules of one problem, on memory of its own.
class CandidateTimer {
public:
    /// It shortens the batch until `typical` fits in `mostBytes`, or throws `LimitExceeded`.
    CandidateTimer(Device device, fusion::CanonicalProblem problem, const Target& target,
                   const fusion::Schedule& typical, std::int64_t mostBytes);

    /// The bytes of each part of each slot.
    using Needs = std::map<std::pair<fusion::BufferRole, int>, std::int64_t>;

    struct Candidate {
        runtime::CompiledProgram program;
        Needs needs;
    };

    /// Null if it needs too much memory, or more than the driver gives a kernel. Safe on many threads.
    std::unique_ptr<Candidate> compile(const fusion::Schedule& schedule) const;

    /// Of one run. It gives up early on one that takes much longer than `toBeat`. It calls
    /// `betweenRuns` whenever the device is idle.
    double seconds(const Candidate& candidate, double toBeat, const std::function<void()>& betweenRuns);

private:
    fusion::Program programOf(const fusion::Schedule& schedule) const;
    bool fits(const Needs& needs) const;
    void provide(const Needs& needs);

    Device device_;
    fusion::CanonicalProblem problem_;
    Target target_;
    std::int64_t mostBytes_;
    std::unique_ptr<backend::Queue> queue_;
    std::map<Needs::key_type, View> held_;
    std::chrono::steady_clock::time_point lastRun_;
};

} // namespace gpuconv::tuning
