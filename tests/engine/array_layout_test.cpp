#include "support/array_layout.hpp"
#include "support/fixtures.hpp"

#include <algorithm>
#include <random>
#include <set>

namespace gpuconv::test {
namespace {

ArrayLayout randomLayout(std::mt19937& random) {
    ArrayLayout layout{.type = random() % 2 == 0 ? Type::Float32 : Type::ComplexFloat32};
    for (auto axes = 1 + random() % 3; axes > 0; --axes) {
        layout.shape.push_back(1 + static_cast<std::int64_t>(random() % 4));
        layout.strides.push_back(static_cast<std::int64_t>(random() % 25) - 12);
    }
    return layout;
}

/// The 4-byte words that an array covers, if it starts at word `first`.
std::set<std::int64_t> wordsOf(const ArrayLayout& layout, std::int64_t first) {
    const std::int64_t size = sizeOf(layout.type) / 4;
    std::set<std::int64_t> words{first, first + size - 1};
    for (std::size_t a = 0; a < layout.shape.size(); ++a) {
        for (const std::int64_t word : std::set(words)) {
            for (std::int64_t i = 1; i < layout.shape[a]; ++i) {
                words.insert(word + i * std::abs(layout.strides[a]) * size);
            }
        }
    }
    return words;
}

} // namespace

TEST_CASE("Overlap is decided as by listing every element", "[array-layout]") {
    std::mt19937 random(1);
    for (int trial = 0; trial < 3000; ++trial) {
        const ArrayLayout first = randomLayout(random);
        const ArrayLayout second = randomLayout(random);
        const auto distance = static_cast<std::int64_t>(random() % 61) - 30;
        const std::set<std::int64_t> words = wordsOf(first, 0);

        INFO("trial " << trial);
        CHECK(overlapsItself(first) == (std::ssize(words) * 4 < first.elements() * sizeOf(first.type)));
        CHECK(overlap(first, second, 4 * distance) ==
              std::ranges::any_of(wordsOf(second, distance),
                                  [&](std::int64_t word) { return words.contains(word); }));
    }
}

TEST_CASE("Overlap of huge interleaved arrays is decided exactly", "[array-layout]") {
    const ArrayLayout colour{.shape = {100000, 100000}, .strides = {300001, 3}};
    CHECK_FALSE(overlapsItself(colour));
    CHECK_FALSE(overlap(colour, colour, 4));
    CHECK(overlap(colour, colour, 4 * (300001 * std::int64_t{77777} + 3 * 5555)));
}

TEST_CASE("Interleaved arrays with unlike rows are told apart, and tangled ones refused", "[array-layout]") {
    const ArrayLayout even{.shape = {1000000, 1000}, .strides = {2000, 2}};
    const ArrayLayout odd{.shape = {1000000, 1000}, .strides = {2002, 2}};
    CHECK_FALSE(overlap(even, odd, 4));

    // No sum of few of these strides is another such sum, but only a long search could show that.
    const ArrayLayout tangled{.name = "output",
                              .shape = Shape(8, 9),
                              .strides = {90000000019, 83100700471, 77702030603, 71130500909, 67007770051,
                                          61234500677, 59990100313, 53570090237}};
    checkFails([&] { overlapsItself(tangled); }, ErrorCode::LimitExceeded, "too tangled");
    checkFails([&] { overlap(tangled, tangled, 4 * std::int64_t{12345677}); }, ErrorCode::LimitExceeded,
               "too tangled");
}

} // namespace gpuconv::test
