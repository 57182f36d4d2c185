#include "execution/planning.hpp"
#include "rows.hpp"
#include "small_rows.hpp"
#include "support/catch.hpp"
#include "tuning/notation.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace gpuconv::test {

// choices.txt has the planner's schedule for each row of the benchmark, in the tuning file's notation. A
// change that is meant to leave plans alone must leave that file alone. After any other change, measure the
// rows that differ, and run this test with GPUCONV_TEST_RECORD=1 to write the file anew.
TEST_CASE("The planner chooses the recorded schedules", "[choices]") {
    std::vector<std::string> chosen;
    for (const char* target : {"sm_90", "gfx90a"}) {
        const auto choose = [&](const std::string& name, const ConvolutionSpec& spec) {
            const PlanInfo info = planFor(target, spec);
            chosen.push_back(fmt::format("{} | {} | {}", target, name,
                                         tuning::textOf(stateOf(info).pipeline.main().schedule)));
        };
        for (const bench::Row& row : bench::rows()) {
            choose(row.name(), row.spec());
        }
        for (const bench::SmallRow& row : bench::smallRows()) {
            choose(row.name, row.spec());
        }
    }
    if (std::getenv("GPUCONV_TEST_RECORD") != nullptr) {
        std::ofstream file(GPUCONV_CHOICES);
        for (const std::string& line : chosen) {
            file << line << '\n';
        }
    }

    std::ifstream file(GPUCONV_CHOICES);
    std::string recorded;
    for (const std::string& line : chosen) {
        std::getline(file, recorded);
        CHECK(line == recorded);
    }
}

TEST_CASE("The architecture's worked example is what the library generates", "[choices]") {
    const PlanInfo info =
        planFor("sm_90", ConvolutionSpec(Type::ComplexFloat32, {18}, {18}).mode(Mode::Circular));
    std::ifstream file(GPUCONV_ARCHITECTURE_PAGE);
    const std::string page(std::istreambuf_iterator<char>(file), {});
    CHECK(page.find(tuning::textOf(stateOf(info).pipeline.main().schedule)) != std::string::npos);

    const std::string source = info.source();
    std::istringstream excerpt(page.substr(page.find("```cuda\n") + 8));
    std::size_t position = 0;
    for (std::string line; std::getline(excerpt >> std::ws, line) && line != "```";) {
        INFO(line);
        position = line == "..." ? position : source.find(line, position);
        REQUIRE(position != std::string::npos);
    }
}

} // namespace gpuconv::test
