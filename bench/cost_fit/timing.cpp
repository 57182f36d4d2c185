#include "timing.hpp"

#include "fusion/planner/pipeline.hpp"
#include "generated_rows.hpp"
#include "job_rows.hpp"
#include "spec/checked_spec.hpp"
#include "support/named_targets.hpp"
#include "tuning/notation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

namespace gpuconv::cost_fit {

std::string lineOf(const Timing& timing) {
    return fmt::format("{},{},{:.3g},{},{},{:.4g},{}", timing.target, timing.megahertz, timing.bytesPerCycle,
                       timing.seed, timing.row, timing.seconds, tuning::textOf(timing.schedule));
}

std::vector<Timing> readTimings(const std::filesystem::path& file) {
    std::ifstream lines(file);
    std::string line;
    if (!std::getline(lines, line) || line != timingColumns) {
        throw std::runtime_error(
            fmt::format("{} does not start with the line {}", file.string(), timingColumns));
    }
    std::vector<Timing> timings;
    while (std::getline(lines, line)) {
        std::ranges::replace(line, ',', ' ');
        std::istringstream fields(line);
        Timing& timing = timings.emplace_back();
        std::string text;
        std::getline(fields >> timing.target >> timing.megahertz >> timing.bytesPerCycle >> timing.seed >>
                         timing.row >> timing.seconds >> std::ws,
                     text);
        const std::optional<fusion::Schedule> schedule = tuning::parseSchedule(text);
        if (!schedule || !(timing.seconds * timing.megahertz > 0)) {
            throw std::runtime_error(
                fmt::format("line {} of {} is no timing", timings.size() + 1, file.string()));
        }
        timing.schedule = *schedule;
    }
    return timings;
}

namespace {

/// The specs of the rows with a seed, by their ids.
std::map<int, ConvolutionSpec> specsOf(std::uint64_t seed) {
    std::map<int, ConvolutionSpec> specs;
    for (const bench::Row& row : seed == 0 ? bench::rows() : bench::randomRows(seed)) {
        specs.emplace(row.id, row.spec());
    }
    for (const bench::SmallRow& row : seed == 0 ? bench::smallRows() : bench::randomSmallRows(seed)) {
        specs.emplace(row.id, row.spec());
    }
    for (const JobRow& row : seed == 0 ? jobRows() : std::vector<JobRow>()) {
        specs.emplace(row.id, row.spec());
    }
    return specs;
}

} // namespace

fusion::CanonicalProblem problemOf(const Timing& timing) {
    if (timing.seed == 0 && timing.row > forwardRows) {
        bench::Row row = bench::rows().at(timing.row % forwardRows - 1);
        row.form = timing.row > inverseRows ? bench::Form::Inverse : bench::Form::Forward;
        return fusion::Pipeline(CheckedSpec(row.fftSpec()).job, namedTarget(timing.target),
                                fusion::chooseSchedule, nullptr)
            .main()
            .problem;
    }
    const std::map<int, ConvolutionSpec> specs = specsOf(timing.seed);
    const auto row = specs.find(timing.row);
    if (row == specs.end()) {
        throw std::runtime_error(fmt::format("there is no row {} with seed {}", timing.row, timing.seed));
    }
    return fusion::CanonicalProblem(CheckedSpec(row->second).job.problem);
}

} // namespace gpuconv::cost_fit
