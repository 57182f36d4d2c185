#pragma once

#include "fusion/plan/plan.hpp"
#include "runtime/compiled_program.hpp"

#include <chrono>
#include <functional>
#include <map>

namespace gpuconv::tuning {

/// Compiles and times schedules of one problem. It has its own queue and its own device memory, so it never
/// touches the caller's arrays.
class CandidateTimer {
public:
    /// Halves the problem's batch until the memory for the schedule `typical` fits in `mostBytes`. Throws
    /// `LimitExceeded` if even one item does not fit.
    CandidateTimer(Device device, fusion::CanonicalProblem problem, const Target& target,
                   const fusion::Schedule& typical, std::int64_t mostBytes);

    /// The bytes that a program needs in each of its buffers, by the buffer's role and part.
    using Needs = std::map<std::pair<fusion::BufferRole, int>, std::int64_t>;

    /// A schedule that has been compiled and is ready to be timed.
    struct Candidate {
        runtime::CompiledProgram program;
        Needs needs;
    };

    /// Returns null if the schedule needs too much memory, a feature that the device lacks, or more than the
    /// driver gives a kernel. Many threads may call it at once.
    std::unique_ptr<Candidate> compile(const fusion::Schedule& schedule) const;

    /// The time of one run of a candidate: the least of a few samples. It takes fewer samples of a candidate
    /// that is much slower than `toBeat`. It calls `betweenRuns` before each sample, while the device is
    /// idle.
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
