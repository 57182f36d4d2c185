#include "measure.hpp"

#include "fusion/planner/planner.hpp"
#include "tuning/candidate_timer.hpp"

#include <future>

namespace gpuconv::cost_fit {

std::vector<Timing> measureSchedules(const Device& device, const Timing& row) {
    // Rivals differ in their lengths or their passes, and variations in their tiles or threads.
    constexpr std::size_t rivals = 8;
    constexpr std::size_t mostSchedules = 16;

    const fusion::CanonicalProblem problem = problemOf(row);
    const Target& target = stateOf(device).target;
    std::vector<fusion::Schedule> schedules = rivalSchedules(problem, target, rivals);
    const std::vector<fusion::Schedule> variations = variationsOf(schedules.front(), problem, target, 4);
    schedules.insert(schedules.end(), variations.begin(), variations.end());
    schedules.resize(std::min(schedules.size(), mostSchedules));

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
        }
    }
    return timings;
}

} // namespace gpuconv::cost_fit
