// Measures schedules on a GPU, and fits the planner's cost model to their times. See docs/cost-model.md.
#include "fit.hpp"
#include "generated_rows.hpp"
#include "job_rows.hpp"
#include "measure.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <bit>
#include <fstream>
#include <ranges>

namespace gpuconv::cost_fit {
namespace {

/// The rows of the table whose plain transforms are timed too. The others are at the speed of a copy.
constexpr std::array transformedRows{5, 11, 12, 13, 14, 17, 19, 21};

struct MeasureOptions {
    std::string target;
    double megahertz = 0;
    std::uint64_t seed = 2;
    std::size_t randomRows = 50;
    std::size_t schedules = 16;
    std::vector<int> ids;
    bool takesSmallKernels = false;
};

void measure(const MeasureOptions& options) {
    std::vector<Timing> all;
    const auto add = [&](std::uint64_t seed, int id) {
        if (seed != 0 || options.ids.empty() || std::ranges::count(options.ids, id) > 0) {
            all.push_back(
                {.target = options.target, .megahertz = options.megahertz, .seed = seed, .row = id});
        }
    };
    const auto addRows = [&](std::uint64_t seed, const auto& rows) {
        for (const auto& row : rows | std::views::take(seed == 0 ? rows.size() : options.randomRows)) {
            add(seed, row.id);
        }
    };
    if (options.takesSmallKernels) {
        addRows(0, bench::smallRows());
        addRows(options.seed, bench::randomSmallRows(options.seed));
    } else {
        addRows(0, bench::rows());
        addRows(0, jobRows());
        for (const int id : transformedRows) {
            add(0, forwardRows + id);
            add(0, inverseRows + id);
        }
        addRows(options.seed, bench::randomRows(options.seed));
    }
    fmt::print("{}\n", timingColumns);
    measureSchedules(Device::open(), all, options.schedules, [](const Timing& timing) {
        fmt::print("{}\n", lineOf(timing));
        std::fflush(stdout);
    });
}

/// The names of the constants, from the lines of their header that start with "double".
std::vector<std::string> constantNames() {
    std::vector<std::string> names;
    std::ifstream header(GPUCONV_COST_MODEL_HEADER);
    for (std::string word, rest; header >> word; std::getline(header, rest)) {
        if (word == "double") {
            header >> names.emplace_back();
        }
    }
    if (names.size() != ConstantList().size()) {
        throw std::runtime_error(fmt::format("found {} constants in {}, but this program was built with {}",
                                             names.size(), GPUCONV_COST_MODEL_HEADER, ConstantList().size()));
    }
    return names;
}

void printScore(std::string_view what, const Score& score) {
    fmt::print("{:<44} {:6.1f} % {:8.1f} % {:9.1f} %\n", what, 100 * score.error, 100 * score.meanLoss,
               100 * score.worstLoss);
}

void fit(const std::filesystem::path& file, ConstantRange range, int iterations) {
    const std::vector<std::string> names = constantNames();
    const std::vector<Contest> contests = contestsOf(readTimings(file));
    if (contests.size() < 2) {
        throw std::runtime_error("a fit needs the timings of at least two rows");
    }

    // A fit to every other row, scored on the rest, shows whether the new constants carry over.
    std::array<std::vector<Contest>, 2> halves;
    for (std::size_t c = 0; c < contests.size(); ++c) {
        halves.at(c % 2).push_back(contests[c]);
    }
    const fusion::CostConstants fitted = fitConstants(contests, range, iterations);
    fmt::print("{:<44} {:>8} {:>10} {:>11}\n", fmt::format("{} rows", contests.size()), "error", "mean loss",
               "worst loss");
    printScore("the library's constants, on all rows", scoreOf(libraryCostsOf(contests), contests));
    printScore("the new ones, on all rows", scoreOf(fitted, contests));
    printScore("the library's constants, on one half", scoreOf(libraryCostsOf(contests), halves[1]));
    printScore("a fit to the other half, on that half",
               scoreOf(fitConstants(halves[0], range, iterations), halves[1]));

    const auto before = std::bit_cast<ConstantList>(libraryCostsOf(contests));
    const auto after = std::bit_cast<ConstantList>(fitted);
    fmt::print("\n{:<30} {:>10} {:>10}\n", "constant", "library", "new");
    for (std::ptrdiff_t c = range.first; c < range.first + range.count; ++c) {
        fmt::print("{:<30} {:10.4g} {:10.4g}\n", names[c], before[c], after[c]);
    }
}

int run(int count, char** arguments) {
    CLI::App app("Fits the planner's cost model to measured times", "gpuconv-fit-costs");
    app.require_subcommand(1);

    MeasureOptions options;
    CLI::App* const measuring =
        app.add_subcommand("measure", "Time schedules on the default device, and print them as CSV");
    measuring->add_option("--target", options.target, "The named target that stands for the GPU")->required();
    measuring->add_option("--megahertz", options.megahertz, "The GPU's clock under load")
        ->required()
        ->check(CLI::PositiveNumber);
    measuring->add_option("--random-rows", options.randomRows, "Random problems, after the table's rows")
        ->capture_default_str();
    measuring->add_option("--seed", options.seed, "The seed of those problems")
        ->capture_default_str()
        ->check(CLI::PositiveNumber);
    measuring->add_option("--schedules", options.schedules, "The most schedules of each problem")
        ->capture_default_str()
        ->check(CLI::Range(2, 1000));
    measuring->add_option("--rows", options.ids, "Only these of the table's rows")->delimiter(',');
    measuring->add_flag("--small", options.takesSmallKernels, "Time problems with small kernels instead");
    measuring->callback([&] { measure(options); });

    std::string file;
    int iterations = 20;
    CLI::App* const fitting = app.add_subcommand("fit", "Fit the constants to such timings, and print them");
    fitting->add_option("timings", file, "The CSV file")->required()->check(CLI::ExistingFile);
    fitting->add_option("--iterations", iterations, "Steps of the fit")->capture_default_str();
    fitting->add_flag("--small", options.takesSmallKernels,
                      "Fit the constants of direct sums, and not those of transforms");
    fitting->callback(
        [&] { fit(file, options.takesSmallKernels ? stencilConstants : transformConstants, iterations); });

    CLI11_PARSE(app, count, arguments);
    return 0;
}

} // namespace
} // namespace gpuconv::cost_fit

int main(int count, char** arguments) try {
    return gpuconv::cost_fit::run(count, arguments);
} catch (const std::exception& error) {
    std::fprintf(stderr, "gpuconv-fit-costs: %s\n", error.what());
    return 1;
}
