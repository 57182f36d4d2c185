#include "fusion/plan/pass_sequence.hpp"

#include "fusion/problem/call_numbers.hpp"
#include "support/catch.hpp"

namespace gpuconv::test {
namespace {

using fusion::Pass;
using Offsets = std::vector<std::int64_t>;

constexpr int callerMemory = -1;

/// A pass from one temporary to another.
Pass passBetween(int source, int sink) {
    const auto viewOf = [](int temporary) {
        return temporary == callerMemory
                   ? fusion::ArrayView{.role = fusion::BufferRole::Input}
                   : fusion::ArrayView{.role = fusion::BufferRole::Workspace, .temporary = temporary};
    };
    Pass pass;
    pass.stages.emplace_back();
    pass.source = viewOf(source);
    pass.sink = viewOf(sink);
    return pass;
}

Pass forEachSlice(Pass pass) {
    pass.digits.push_back({.extent = {10, fusion::itemsNumber}});
    pass.mapping.sliceItems = 2;
    return pass;
}

Offsets offsetsOf(const std::vector<Pass>& passes, const std::vector<std::int64_t>& sizes) {
    fusion::Temporaries temporaries;
    for (const std::int64_t bytes : sizes) {
        temporaries.add(bytes);
    }
    return placeTemporaries(passes, temporaries).offsets;
}

} // namespace

TEST_CASE("A temporary takes the room of one that is dead, if it fits there", "[workspace]") {
    const std::vector chain{passBetween(callerMemory, 0), passBetween(0, 1), passBetween(1, 2),
                            passBetween(2, callerMemory)};
    CHECK(offsetsOf(chain, {1000, 300, 1024}) == Offsets{0, 1024, 0});
    CHECK(offsetsOf(chain, {1000, 300, 1025}) == Offsets{0, 1024, 1408});
}

TEST_CASE("A temporary that no pass uses takes no room", "[workspace]") {
    CHECK(offsetsOf({passBetween(callerMemory, 1), passBetween(1, callerMemory)}, {512, 512})[1] == 0);
}

TEST_CASE("What all slices read keeps its room until the last slice", "[workspace]") {
    std::vector passes{passBetween(callerMemory, 0), forEachSlice(passBetween(0, 1)),
                       forEachSlice(passBetween(1, 2)), forEachSlice(passBetween(2, callerMemory))};
    CHECK(offsetsOf(passes, {128, 128, 128}) == Offsets{0, 128, 256});

    passes.front() = forEachSlice(passes.front());
    CHECK(offsetsOf(passes, {128, 128, 128}) == Offsets{0, 128, 0});
}

TEST_CASE("What one loop over slices writes for the next keeps its room through both", "[workspace]") {
    std::vector passes{forEachSlice(passBetween(callerMemory, 0)), forEachSlice(passBetween(0, 1)),
                       forEachSlice(passBetween(1, 2)), forEachSlice(passBetween(2, callerMemory))};
    passes[3].mapping.opensSlice = true;
    CHECK(offsetsOf(passes, {128, 128, 128}) == Offsets{0, 128, 256});
}

} // namespace gpuconv::test
