// Which lengths share a plan, for problems too large to run.

#include "execution/length_classes.hpp"
#include "support/catch.hpp"
#include "support/named_targets.hpp"

#include <gpuconv/pointwise.hpp>

namespace gpuconv::test {
namespace {

/// The input's shape in the plan that serves a spec.
Shape boundsOf(const Recipe& recipe) {
    const LengthClass lengths(recipe, recipe.whole(), namedTarget("sm_90").limits, Sharing::Wide);
    return lengths.recipe.whole().applied.shape;
}

/// That of one of these pictures, with 3 by 3 taps.
Shape boundsFor(const Shape& pictures) {
    const Shape bounds = boundsOf(Recipe(ConvolutionSpec(Type::Float32, pictures, {3, 3}).mode(Mode::Same)));
    return {bounds.begin() + 1, bounds.end()};
}

} // namespace

TEST_CASE("A few pictures of any size share one plan", "[classes]") {
    CHECK(boundsFor({4, 56, 57}) == Shape{4096, 4096});
    CHECK(boundsFor({4, 1024, 3001}) == Shape{4096, 4096});
}

TEST_CASE("A huge batch gets a plan that fits its pictures", "[classes]") {
    CHECK(boundsFor({50000, 53, 57}) == Shape{56, 64});
    CHECK(boundsFor({5000, 57, 3001}) == Shape{64, 4096});
    CHECK(boundsFor({500, 1024, 1280}) == Shape{1024, 1280});
    CHECK(boundsFor({500, 1001, 1283}) == Shape{4096, 4096});
}

TEST_CASE("A huge layer gets a plan with few idle work-groups", "[classes]") {
    const auto layer = [](std::int64_t batch) {
        return Recipe(ConvolutionSpec(Type::Float32, {batch, 384, 56, 56}, {384, 31, 31})
                          .axes({2, 3})
                          .mode(Mode::Same));
    };
    CHECK(boundsOf(layer(100)) == Shape{112, 384, 56, 56});
    CHECK(boundsOf(layer(10)).front() == 512);
    CHECK(boundsOf(Recipe(PointwiseSpec(Type::Float32, {8, 4096, 8000}))) == Shape{8, 4096, 8192});
}

} // namespace gpuconv::test
