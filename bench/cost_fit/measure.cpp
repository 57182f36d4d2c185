#include "measure.hpp"

#include "fusion/planner/planner.hpp"
#include "tuning/candidate_timer.hpp"

#include <future>

namespace gpuconv::cost_fit {

namespace {

/// Rivals differ in their lengths or their passes, and variations in their tiles or threads.
std::vector<fusion::Schedule> schedulesToTime(const fusion::CanonicalProblem& problem, const Target& target) {
    constexpr std::size_t rivals = 8;
    std::vector<fusion::Schedule> schedules = rivalSchedules(problem, target, rivals);

    // The best shapes of a stencil are much alike, so the fit takes a sample from far more.
    const bool isDirect = schedules.front().method == Method::Direct;
    const std::vector<fusion::Schedule> variations =
        variationsOf(schedules.front(), problem, target, isDirect ? 48 : 4);
    for (std::size_t v = 0; v < variations.size(); v += isDirect ? 6 : 1) {
        if (std::ranges::count(schedules, variations[v]) == 0) {
            schedules.push_back(variations[v]);
        }
    }
    schedules.resize(std::min<std::size_t>(schedules.size(), isDirect ? 32 : 16));
    return schedules;
}

} // namespace

std::vector<Timing> measureSchedules(const Device& device, const Timing& row) {
    const fusion::CanonicalProblem problem = problemOf(row);
    const Target& target = stateOf(device).target;
    std::vector<fusion::Schedule> schedules = schedulesToTime(problem, target);

    tuning::CandidateTimer timer(device, problem, target, schedules.front(),
                                 std::numeric_limits<std::int64_t>::max());
    std::vector<std::future<std::unique_ptr<tuning::CandidateTimer::Candidate>>> compiles;
    compiles.reserve(schedules.size());
    for (const fusion::Schedule& schedule : schedules) {
        compiles.push_back(std::async(std::launch::async, [&] { return timer.compile(schedule); }));
    }
    for (const auto& compile : compiles) {
        compile.wait();
    }

    std::vector<Timing> timings;
    for (std::size_t s = 0; s < schedules.size(); ++s) {
        if (const auto candidate = compiles[s].get()) {
            Timing& timing = timings.emplace_back(row);
            timing.seconds = timer.seconds(*candidate, std::numeric_limits<double>::infinity(), [] {});
            timing.schedule = schedules[s];
            timing.bytesPerCycle = target.speed.bytesPerCycle;
        }
    }
    return timings;
}

} // namespace gpuconv::cost_fit
