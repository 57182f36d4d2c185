#include "fusion/problem/extent.hpp"

#include "fusion/problem/problem.hpp"
#include "support/catch.hpp"

namespace gpuconv::test {

using fusion::Extent;

TEST_CASE("A fixed extent is its bound, whatever a call gives", "[extent]") {
    const Extent five{5};
    CHECK_FALSE(five.isVariable());
    CHECK(five.at(2) == 5);
    CHECK(five.times(3) == Extent{15});
}

TEST_CASE("A variable extent counts in multiples of the axes that were merged into it", "[extent]") {
    const Extent merged = Extent{.bound = 8, .number = 0}.times(3).times(2);
    CHECK(merged.bound == 48);
    CHECK(merged.largestCount() == 8);
    CHECK(merged.at(5) == 30);
    CHECK(merged.withBound(12).largestCount() == 2);
    CHECK(merged.fixed() == Extent{48});
}

TEST_CASE("Batch axes merge only if the inner one is fixed", "[extent]") {
    const auto batchAxis = [](Extent extent, std::int64_t stride) {
        const fusion::Line line = fusion::Line::plain(extent.bound, stride);
        return fusion::Axis{.input = line, .output = line, .extent = extent};
    };
    const auto firstExtentOf = [&](Extent outer, Extent inner) {
        const fusion::Problem problem{.axes = {batchAxis(outer, inner.bound), batchAxis(inner, 1)}};
        return fusion::CanonicalProblem(problem).axes.front().extent;
    };
    CHECK(firstExtentOf({7, 0}, {3}) == Extent{21, 0, 3});
    CHECK(firstExtentOf({7}, {3, 0}) == Extent{7});
}

} // namespace gpuconv::test
