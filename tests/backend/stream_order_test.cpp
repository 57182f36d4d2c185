#include "runtime/stream_order.hpp"
#include "support/fixtures.hpp"

#include <set>

namespace gpuconv::test {
namespace {

using Use = runtime::StreamOrder::Use;

/// It runs nothing, but knows which calls its later work would follow.
struct ModelQueue final : backend::Queue {
    struct Past final : backend::Mark {
        std::set<int> calls;
        Kind kind = Kind::Exact;
    };

    void upload(std::span<const std::byte> /*from*/, backend::Binding /*to*/) override {}
    void download(backend::Binding /*from*/, std::span<std::byte> /*to*/) override {}
    void enqueue(std::span<const backend::Launch> /*launches*/) override {}
    void wait() override {}

    backend::StreamIdentity identity() override {
        return {reinterpret_cast<std::uintptr_t>(this), recording};
    }

    void mark(std::unique_ptr<backend::Mark>& mark, backend::Mark::Kind kind) override {
        auto made = std::make_unique<Past>();
        made->calls = past;
        made->kind = kind;
        mark = std::move(made);
        exactMarks += kind == backend::Mark::Kind::Exact ? 1 : 0;
    }

    void follow(backend::Mark& mark) override {
        const auto& earlier = static_cast<const Past&>(mark);
        past.insert(earlier.calls.begin(), earlier.calls.end());
        hostWaits += earlier.kind == backend::Mark::Kind::Free ? 1 : 0;
    }

    void call(runtime::StreamOrder& order, Use use, int number) {
        const runtime::StreamOrder::Turn turn(order, *this, use);
        past.insert(number);
    }

    std::set<int> past;
    std::uint64_t recording = 0;
    int exactMarks = 0;
    int hostWaits = 0;
};

} // namespace

TEST_CASE("Each call follows all earlier ones that it conflicts with", "[order]") {
    const int streams = GENERATE(2, 5, 200);
    const unsigned readsPerWrite = GENERATE(1U, 150U);
    const std::uint64_t recording = GENERATE(0U, 7U);
    std::mt19937 random(streams);
    std::vector<ModelQueue> queues(streams);
    runtime::StreamOrder order;

    std::set<int> all;
    std::set<int> writes;
    int disordered = 0;
    for (int call = 0; call < 400; ++call) {
        ModelQueue& queue = queues[random() % queues.size()];
        const Use use = random() % (readsPerWrite + 1) == 0 ? Use::Write : Use::Read;
        queue.recording = recording;
        queue.call(order, use, call);
        disordered += std::ranges::includes(queue.past, use == Use::Write ? all : writes) ? 0 : 1;
        all.insert(call);
        if (use == Use::Write) {
            writes.insert(call);
        }
    }
    CHECK(disordered == 0);

    int hostWaits = 0;
    for (const ModelQueue& queue : queues) {
        hostWaits += queue.hostWaits;
    }
    CHECK(hostWaits <= (recording == 0 ? 1 : 0));
}

TEST_CASE("Reads on one stream cost nothing, and reads on two do not wait for each other", "[order]") {
    runtime::StreamOrder order;
    ModelQueue writer;
    ModelQueue first;
    ModelQueue second;
    writer.call(order, Use::Write, 0);
    first.call(order, Use::Read, 1);
    first.call(order, Use::Read, 2);
    CHECK(first.exactMarks == 0);

    second.call(order, Use::Read, 3);
    first.call(order, Use::Read, 4);
    CHECK(first.past == std::set{0, 1, 2, 4});
    CHECK(second.past == std::set{0, 3});
}

TEST_CASE("Marks stay within their recording", "[order]") {
    runtime::StreamOrder order;
    ModelQueue live;
    ModelQueue recorded;
    ModelQueue other;
    recorded.recording = 1;
    other.recording = 2;
    live.call(order, Use::Write, 0);
    recorded.call(order, Use::Write, 1);
    other.call(order, Use::Write, 2);
    live.call(order, Use::Write, 3);
    CHECK(recorded.past == std::set{0, 1});
    CHECK(other.past == std::set{0, 2});
    CHECK(live.past == std::set{0, 3});
}

} // namespace gpuconv::test
