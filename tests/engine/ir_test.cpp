#include "backend/reference/checked_memory.hpp"
#include "backend/reference/interpreter.hpp"
#include "ir/arithmetic.hpp"
#include "ir/printer.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

#include <array>

namespace gpuconv::test {
namespace {

using ir::Builder;
using ir::Scalar;
using ir::Value;

/// One work-group of 8 threads, with an array and a tile of 8 floats each.
struct Sketch {
    Builder builder{"sketch", 8, 1};
    int array = builder.addBuffer({.name = "array"});
    int tile = builder.addBuffer({.name = "tile", .sharedLength = 8});
    Value thread = builder.threadIndex();

    void put(int buffer, Value index) {
        builder.store(buffer, index, std::array{builder.real(1, Scalar::Float32)}, builder.boolean(true));
    }

    void copyOut(int buffer, Value index) {
        builder.store(array, thread, builder.load(buffer, index), builder.boolean(true));
    }

    void run() {
        const backend::reference::CheckedMemory memory(32);
        backend::reference::interpret(std::move(builder).finish(1),
                                      {.groups = 1, .bindings = std::array{backend::Binding{&memory, 0}}});
    }

    void checkFault(const std::string& words) {
        checkFails([&] { run(); }, ErrorCode::DriverFailed, words);
    }
};

} // namespace

TEST_CASE("Integers widen exactly where their range needs it", "[ir]") {
    Builder builder("indices", 256, 1 << 20);
    const Value item = builder.groupIndex() * 2048 + builder.threadIndex();
    CHECK(item.type() == Scalar::Int32);
    CHECK((item + 1792).type() == Scalar::Int32);
    CHECK((item + 1793).type() == Scalar::Int64);
    CHECK((item * -2).type() == Scalar::Int64);
}

TEST_CASE("The builder folds what ranges and known zeros decide", "[ir]") {
    Sketch sketch;
    const Value thread = sketch.thread;
    CHECK((thread < 8).is(1));
    CHECK((thread + 8 >= 16).is(0));
    CHECK(((thread + 16) / 8).is(2));
    CHECK(((thread + 16) % 8).id == thread.id);
    CHECK(((thread + 3) * 4 + -12).id == (thread * 4).id);

    const Value x = sketch.builder.load(sketch.array, thread).front();
    const Value zero = sketch.builder.real(0, Scalar::Float32);
    CHECK(multiplyAdd(x, zero, x).id == x.id);
    CHECK((zero - (zero - x)).id == x.id);
}

TEST_CASE("Printing keeps the order of operations, and drops dead code", "[ir]") {
    Sketch sketch;
    const Value x = sketch.builder.load(sketch.array, sketch.thread).front();
    const Value two = sketch.builder.real(2, Scalar::Float32);
    sketch.builder.load(sketch.tile, sketch.thread);
    sketch.builder.store(sketch.array, sketch.thread, std::array{x - (x + two) * (x - (two + x))},
                         sketch.thread < 5);

    const std::string source = ir::print(std::move(sketch.builder).finish(1), Dialect::Cuda);
    INFO(source);
    CHECK(source.find("if (i1 < 5) array[i1] = v2 - (v2 + 2.0f) * (v2 - (2.0f + v2));") != std::string::npos);
    CHECK(source.find("tile[i1]") == std::string::npos);
}

TEST_CASE("The interpreter finds the faults that it promises to", "[ir]") {
    Sketch sketch;
    const Value thread = sketch.thread;

    SECTION("out of bounds") {
        sketch.put(sketch.array, thread + 1);
        sketch.checkFault("out of bounds at array[8]");
    }
    SECTION("unwritten device memory") {
        sketch.copyOut(sketch.array, thread);
        sketch.checkFault("unwritten memory at array[0]");
    }
    SECTION("unwritten shared memory") {
        sketch.copyOut(sketch.tile, thread);
        sketch.checkFault("unwritten memory at tile[0]");
    }
    SECTION("two writers") {
        sketch.put(sketch.tile, thread / 2);
        sketch.checkFault("a race at tile[0]");
    }
    SECTION("a write after another thread's read") {
        sketch.put(sketch.tile, thread);
        sketch.builder.barrier();
        sketch.copyOut(sketch.tile, (thread + 1) % 8);
        sketch.put(sketch.tile, thread);
        sketch.checkFault("a race");
    }
    SECTION("a subgroup barrier orders a subgroup") {
        sketch.put(sketch.tile, thread);
        sketch.builder.subgroupBarrier(4);
        sketch.copyOut(sketch.tile, thread / 4 * 4);
        CHECK_NOTHROW(sketch.run());
    }
    SECTION("and no more") {
        sketch.put(sketch.tile, thread);
        sketch.builder.subgroupBarrier(4);
        sketch.copyOut(sketch.tile, (thread + 1) % 8);
        sketch.checkFault("a race at tile[4]");
    }
    SECTION("a value outside its declared range") {
        sketch.put(sketch.array, sketch.builder.within(thread, {0, 6}));
        sketch.checkFault("gives 7, outside its declared range from 0 to 6");
    }
    SECTION("a variable that outgrows its range") {
        sketch.builder.assign(sketch.builder.variable(thread), thread + 1);
        sketch.checkFault("gives 8, outside");
    }
    SECTION("a loop with more turns than it declares") {
        sketch.builder.repeat(thread, 4, [&](Value) { sketch.put(sketch.array, thread); });
        sketch.checkFault("gives 5, outside");
    }
    SECTION("a divergent barrier") {
        sketch.builder.when(thread < 3, [&] { sketch.builder.barrier(); });
        sketch.checkFault("miss a barrier");
    }
}

TEST_CASE("The interpreter misses no step of a hand-over between work-groups", "[ir]") {
    const std::string omitted =
        GENERATE("nothing", "writer's barrier", "publish", "await", "reader's barrier");
    const auto unless = [&](std::string_view step, const std::function<void()>& emit) {
        if (omitted != step) {
            emit();
        }
    };

    // The first work-group writes the array, and the second copies it one place on.
    Builder builder("relay", 4, 2);
    const int array = builder.addBuffer({.name = "array"});
    const int counter = builder.addBuffer({.name = "counter", .scalar = Scalar::Int32});
    const Value thread = builder.threadIndex();
    const Value zero = builder.integer(0);
    builder.when(builder.groupIndex() < 1, [&] {
        builder.store(array, thread, std::array{builder.real(1, Scalar::Float32)}, builder.boolean(true));
        unless("writer's barrier", [&] { builder.barrier(); });
        builder.when(thread < 1, [&] {
            unless("publish", [&] { builder.publish(); });
            builder.count(counter, zero, builder.integer(2));
        });
    });
    builder.when(builder.groupIndex() >= 1, [&] {
        builder.when(thread < 1,
                     [&] { unless("await", [&] { builder.await(counter, zero, builder.integer(1)); }); });
        unless("reader's barrier", [&] { builder.barrier(); });
        builder.store(array, thread + 4, builder.load(array, thread), builder.boolean(true));
    });

    const backend::reference::CheckedMemory memory(36);
    std::fill_n(memory.write(32, 4), 4, std::byte{0});
    const std::array bindings{backend::Binding{&memory, 0}, backend::Binding{&memory, 32}};
    const ir::Kernel kernel = std::move(builder).finish(1);
    const auto run = [&] { backend::reference::interpret(kernel, {.groups = 2, .bindings = bindings}); };
    if (omitted == "nothing") {
        CHECK_NOTHROW(run());
    } else {
        checkFails(run, ErrorCode::DriverFailed, "a race with another work-group at array[0]");
    }
}

} // namespace gpuconv::test
