#include "tuning/tuner.hpp"

#include "tuning/candidate_timer.hpp"

#include <future>
#include <limits>
#include <thread>
#include <utility>

namespace gpuconv::tuning {
namespace {

using fusion::Schedule;

constexpr std::size_t rivalCount = 16;
constexpr std::size_t variationCount = 10;

/// Tuning ends once this many of the fastest schedules have all had their variations timed.
constexpr std::size_t finalists = 2;

/// A report is the caller's chance to stop the tuning. So after this long without one, a report is made even
/// between the runs of one slow candidate.
constexpr std::chrono::milliseconds longestSilence{200};

/// The time of a schedule that cannot run.
constexpr double never = std::numeric_limits<double>::infinity();

struct Timed {
    Schedule schedule;
    double seconds = never;
    bool isVaried = false; ///< Whether its variations have been tried.
};

class Tuner {
public:
    Tuner(const Device& device, const fusion::CanonicalProblem& problem, const Target& target,
          const Budget& budget)
        : problem_(problem), target_(target), budget_(budget),
          estimate_(fusion::chooseSchedule(problem, target)),
          timer_(device, problem, target, estimate_, budget.memoryBytes),
          isParallel_(backendOf(device).compilesBesideOtherWork()) {}

    Schedule run() && {
        std::vector<Schedule> rivals = fusion::rivalSchedules(problem_, target_, rivalCount);
        rivals.insert(rivals.begin(), estimate_);
        timeAll(rivals);
        while (budget_.spent() < 1) {
            const std::span<Timed> fastest = std::span(timed_).first(std::min(finalists, timed_.size()));
            const auto next = std::ranges::find(fastest, false, &Timed::isVaried);
            if (next == fastest.end()) {
                break;
            }
            next->isVaried = true;
            timeAll(fusion::variationsOf(next->schedule, problem_, target_, variationCount));
        }
        report(1);
        return timed_.front().schedule;
    }

private:
    void report(double done) {
        progress_.done = std::min(done, 1.0);
        if (budget_.report) {
            budget_.report(progress_);
        }
        lastReport_ = Clock::now();
    }

    void reportIfDue() {
        if (Clock::now() - lastReport_ > longestSilence) {
            report(budget_.spent());
        }
    }

    /// Times the schedules that have not been timed yet, while the budget lasts; the very first batch is
    /// timed regardless. A batch has one schedule for each core, if the back end can compile them in
    /// parallel.
    void timeAll(const std::vector<Schedule>& schedules) {
        const std::size_t atOnce = isParallel_ ? std::max(std::thread::hardware_concurrency(), 1U) : 1;
        std::vector<Schedule> batch;
        for (const Schedule& schedule : schedules) {
            if (std::ranges::count(timed_, schedule, &Timed::schedule) +
                    std::ranges::count(batch, schedule) ==
                0) {
                batch.push_back(schedule);
            }
            if ((batch.size() == atOnce || &schedule == &schedules.back()) &&
                (timed_.empty() || budget_.spent() < 1)) {
                timeBatch(std::exchange(batch, {}));
            }
        }
    }

    /// Compiles all the schedules, and only then times them, so that no compile disturbs a timing.
    void timeBatch(const std::vector<Schedule>& batch) {
        std::vector<std::future<std::unique_ptr<CandidateTimer::Candidate>>> compiles;
        compiles.reserve(batch.size());
        for (const Schedule& schedule : batch) {
            compiles.push_back(std::async(isParallel_ ? std::launch::async : std::launch::deferred,
                                          [&] { return timer_.compile(schedule); }));
        }
        for (const auto& compile : compiles) {
            compile.wait();
        }

        for (std::size_t i = 0; i < batch.size(); ++i) {
            Timed next{batch[i]};
            if (const std::unique_ptr<CandidateTimer::Candidate> candidate = compiles[i].get()) {
                next.seconds = timer_.seconds(*candidate, timed_.empty() ? never : timed_.front().seconds,
                                              [this] { reportIfDue(); });
                ++progress_.candidates;
            }
            progress_.estimatedSeconds =
                next.schedule == estimate_ ? next.seconds : progress_.estimatedSeconds;
            timed_.insert(std::ranges::upper_bound(timed_, next.seconds, {}, &Timed::seconds), next);
            progress_.bestSeconds = timed_.front().seconds;
            report(budget_.spent());
        }
    }

    const fusion::CanonicalProblem& problem_;
    const Target& target_;
    const Budget& budget_;
    Schedule estimate_;
    CandidateTimer timer_;
    bool isParallel_;
    std::vector<Timed> timed_; ///< All schedules tried so far, the fastest first.
    TuningProgress progress_;
    Clock::time_point lastReport_ = Clock::now();
};

} // namespace

Schedule measureSchedule(const Device& device, const fusion::CanonicalProblem& problem, const Target& target,
                         const Budget& budget) {
    return Tuner(device, problem, target, budget).run();
}

} // namespace gpuconv::tuning
