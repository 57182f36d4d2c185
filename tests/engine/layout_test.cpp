#include "fusion/plan/layout.hpp"

#include "fusion/plan/mapper.hpp"
#include "fusion/plan/tiling.hpp"
#include "support/catch.hpp"
#include "support/named_targets.hpp"

#include <random>
#include <set>

namespace gpuconv::test {
namespace {

using fusion::Layout;
using fusion::Level;
using Integers = std::vector<std::int64_t>;

auto weights(Integers ofDigits) {
    return [ofDigits = std::move(ofDigits)](int digit) { return ofDigits[digit]; };
}

/// A forward pass over contiguous lines, whose length is the product of the radices.
fusion::PassWork forwardPass(std::int64_t lines, const std::vector<int>& radices) {
    fusion::PassWork work{.digits = {{.axis = 0, .extent = {lines}}}};
    std::int64_t length = 1;
    for (const int radix : radices) {
        length *= radix;
    }
    for (std::int64_t weight = length; const int radix : radices) {
        work.stages.push_back({static_cast<int>(work.digits.size()), {radix}, {fusion::Step::Forward}});
        work.digits.push_back({.axis = 1, .extent = {radix}, .weight = weight /= radix});
    }
    work.source = work.sink =
        fusion::denseView(fusion::BufferRole::Input, work.type, Integers{lines, length});
    return work;
}

} // namespace

TEST_CASE("A digit is spread over levels, the inner ones stepping fastest", "[layout]") {
    Layout layout;
    layout.add(0, 4, Level::Tile);
    layout.add(1, 1, Level::Tile);
    layout.add(0, 2, Level::Loop);
    layout.add(1, 5, Level::Group);
    layout.add(0, 3, Level::Group);

    CHECK(layout.at(Level::Tile).size() == 1);
    CHECK(layout.at(Level::Value).empty());
    CHECK(layout.size(Level::Group) == 15);
    CHECK(layout.size(Level::Group, 0) == 3);
    CHECK(layout.size(Level::Loop, 1) == 1);

    // Work-group 13 is number 3 along digit 1 and number 2 along digit 0, where each takes 8.
    CHECK(layout.sum(Level::Group, std::int64_t{13}, weights({1, 0})) == 16);
    CHECK(layout.sum(Level::Group, std::int64_t{13}, weights({0, 1})) == 3);

    layout.orderBy(Level::Group, [](int digit) { return digit; });
    CHECK(layout.sum(Level::Group, std::int64_t{13}, weights({1, 100})) == 408);
    CHECK(layout.sum(Level::Loop, std::int64_t{1}, weights({1, 100})) == 4);
}

TEST_CASE("Both decoders of a layout agree with the digits of the counter", "[layout]") {
    std::mt19937 random(5);
    for (int trial = 0; trial < 200; ++trial) {
        Layout layout;
        Integers sizes;
        Integers strides;
        for (int digit = 0; digit < 4; ++digit) {
            // Half of the strides run on from the one before, so that `sum` merges their modes.
            strides.push_back(digit > 0 && random() % 2 == 0 ? strides.back() * sizes.back()
                                                             : static_cast<std::int64_t>(random() % 9) - 3);
            sizes.push_back(1 + static_cast<std::int64_t>(random() % 4));
            layout.add(digit, sizes.back(), Level::Thread);
        }

        Integers expected;
        Integers summed;
        for (std::int64_t counter = 0; counter < layout.size(Level::Thread); ++counter) {
            std::int64_t rest = counter;
            expected.push_back(0);
            for (std::size_t digit = 0; digit < sizes.size(); rest /= sizes[digit++]) {
                expected.back() += rest % sizes[digit] * strides[digit];
            }
            summed.push_back(layout.sum(Level::Thread, counter, weights(strides)));
        }
        Integers visited;
        layout.forEachSum(Level::Thread, layout.size(Level::Thread), weights(strides),
                          [&](std::int64_t sum) { visited.push_back(sum); });
        CHECK(summed == expected);
        CHECK(visited == expected);
    }
}

TEST_CASE("Each stage of a mapped pass holds every element once", "[layout]") {
    const fusion::PassWork work = forwardPass(12, {3, 4, 5});
    const fusion::Pass pass{work, tiled(work, {.lines = 4})};
    REQUIRE(pass.groups() == 3);
    REQUIRE(pass.tileSize() == 240);

    const auto strides = [&](int digit) { return pass.strideIn(pass.source, digit); };
    for (const fusion::StageMapping& stage : pass.mapping.stages) {
        std::multiset<std::int64_t> held;
        pass.mapping.layout.forEachSum(Level::Group, pass.groups(), strides, [&](std::int64_t group) {
            stage.layout.forEachSum(
                Level::Thread, stage.layout.size(Level::Thread), strides, [&](std::int64_t thread) {
                    stage.layout.forEachSum(Level::Value, stage.layout.size(Level::Value), strides,
                                            [&](std::int64_t value) { held.insert(group + thread + value); });
                });
        });
        CHECK(held.size() == 720);
        CHECK(std::set(held.begin(), held.end()).size() == 720);
        CHECK(*held.rbegin() == 719);
    }
}

TEST_CASE("A layout tells whether threads, or a thread's values, are adjacent", "[layout]") {
    const fusion::PassWork work = forwardPass(2, {4, 8});
    const fusion::PassMapping mapping = tiled(work, {.lines = 2});
    const auto strides = [&](int digit) { return work.strideIn(work.source, digit); };
    CHECK(mapping.stages.front().layout.adjacent(Level::Value, strides) == 1);
    CHECK(mapping.stages.front().layout.adjacent(Level::Thread, strides) == 8);
    CHECK(mapping.stages.back().layout.adjacent(Level::Value, strides) == 8);
    CHECK(mapping.stages.back().layout.adjacent(Level::Thread, strides) == 1);
}

TEST_CASE("An exchange stays in a subgroup if that holds whole lines", "[layout]") {
    const auto exchangeOf = [](const fusion::PassWork& work, std::int64_t lines) {
        return mapped(work, {.tiling = {lines}, .threads = 64}, namedTarget("sm_90"))
            .mapping.stages.front()
            .exchange;
    };
    CHECK(exchangeOf(forwardPass(4, {16, 16}), 4) == fusion::ExchangeLevel::Subgroup);
    CHECK(exchangeOf(forwardPass(4, {8, 8, 8}), 1) == fusion::ExchangeLevel::WorkGroup);
}

TEST_CASE("A slice shortens only the digit that a call may shorten", "[layout]") {
    fusion::PassWork work = forwardPass(12, {4});
    CHECK(tiled(work, {}, 2).layout.size(Level::Group) == 12);
    work.digits.front().extent = {.bound = 12, .number = 0, .perCount = 3};
    CHECK(tiled(work, {}, 2).layout.size(Level::Group) == 6);
}

} // namespace gpuconv::test
