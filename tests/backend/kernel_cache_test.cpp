#include "runtime/kernel_cache.hpp"

#include "backend/resources.hpp"
#include "support/fail.hpp"
#include "support/fixtures.hpp"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <latch>

namespace gpuconv::test {

namespace fs = std::filesystem;
using runtime::KernelCache;

namespace {

struct FakeKernel final : backend::Kernel {
    FakeKernel(std::string binary, std::atomic<int>& alive) : binary(std::move(binary)), alive(alive) {
        ++alive;
    }
    ~FakeKernel() override { --alive; }

    std::string binary;
    std::atomic<int>& alive;
};

/// A device that only compiles, by putting `format` before the text. It refuses binaries of another format.
struct FakeDevice final : backend::Device {
    std::string compilerIdentity() override { return identity; }

    backend::Binary compile(const backend::KernelSource& source) override {
        ++compiles;
        duringCompile();
        return format + source.text;
    }

    std::unique_ptr<backend::Kernel> load(const backend::KernelSource&,
                                          const backend::Binary& binary) override {
        if (!binary.starts_with(format)) {
            fail(ErrorCode::DriverFailed, "unknown format");
        }
        if (rejectsAll) {
            throw backend::KernelRejected("too large", {.threads = 96});
        }
        return std::make_unique<FakeKernel>(binary, alive);
    }

    std::unique_ptr<backend::Memory> allocate(std::int64_t) override { unexpected(); }
    backend::Queue& queue() override { unexpected(); }
    std::unique_ptr<backend::Queue> createQueue() override { unexpected(); }

    [[noreturn]] static void unexpected() { throw std::logic_error("a cache only compiles and loads"); }

    std::string identity = "fake 1.0";
    std::string format = "A:";
    bool rejectsAll = false;
    std::function<void()> duringCompile = [] {};
    std::atomic<int> compiles = 0;
    std::atomic<int> alive = 0;
};

backend::KernelSource sourceOf(std::string text) {
    return {.name = "kernel", .text = std::move(text)};
}

std::string binaryFrom(KernelCache& cache, const std::string& text) {
    return static_cast<const FakeKernel&>(*cache.get(sourceOf(text))).binary;
}

/// As a new process would get it.
std::string binaryFromNewCache(FakeDevice& device, const fs::path& folder) {
    KernelCache cache(device, folder);
    return binaryFrom(cache, "text");
}

} // namespace

TEST_CASE("Five threads that want one kernel from a cold cache share one compile", "[cache]") {
    const ScratchFolder folder;
    std::latch asked(5);
    FakeDevice device;
    device.duringCompile = [&] { asked.wait(); };
    KernelCache cache(device, folder.path());

    const auto kernels = onThreads(5, [&](int) {
        asked.count_down();
        return cache.get(sourceOf("text"));
    });
    CHECK(std::ranges::count(kernels, kernels.front()) == 5);
    CHECK(device.compiles == 1);
}

TEST_CASE("Different kernels compile at the same time", "[cache]") {
    std::latch compiling(3);
    FakeDevice device;
    device.duringCompile = [&] { compiling.arrive_and_wait(); };
    KernelCache cache(device, std::nullopt);

    const auto binaries = onThreads(3, [&](int i) { return binaryFrom(cache, std::to_string(i)); });
    CHECK(binaries == std::vector<std::string>{"A:0", "A:1", "A:2"});
}

TEST_CASE("One text with other launch sizes is another kernel", "[cache]") {
    FakeDevice device;
    KernelCache cache(device, std::nullopt);
    const auto plain = cache.get(sourceOf("text"));

    CHECK(cache.get({.name = "kernel", .text = "text", .threads = 64}) != plain);
    CHECK(cache.get({.name = "kernel", .text = "text", .sharedBytes = 64}) != plain);
}

TEST_CASE("A failed compile is not kept", "[cache]") {
    const ScratchFolder folder;
    FakeDevice device;
    KernelCache cache(device, folder.path());

    device.duringCompile = [] { fail(ErrorCode::CompileFailed, "not now"); };
    CHECK_THROWS_AS(cache.get(sourceOf("text")), Error);
    CHECK(folder.files().empty());

    device.duringCompile = [] {};
    CHECK(binaryFrom(cache, "text") == "A:text");
}

TEST_CASE("A kernel that the driver rejects is compiled once, by any number of processes", "[cache]") {
    const ScratchFolder folder;
    FakeDevice device;
    device.rejectsAll = true;
    KernelCache inMemory(device, std::nullopt);
    for (int time = 0; time < 2; ++time) {
        CHECK_THROWS_AS(inMemory.get(sourceOf("text")), backend::KernelRejected);
        CHECK_THROWS_AS(binaryFromNewCache(device, folder.path()), backend::KernelRejected);
    }
    CHECK(device.compiles == 2);
}

TEST_CASE("A compiler's log gives its limit on shared memory", "[cache]") {
    const auto limitIn = [](std::string_view log) {
        try {
            backend::failToCompile("a compiler", log);
        } catch (const backend::KernelRejected& rejection) {
            return rejection.allowance.sharedBytes.value_or(-1);
        }
    };
    CHECK(limitIn("ptxas error : Entry function 'f' uses too much shared data (0x10400 bytes, 0xc000 max)") ==
          49152);
    CHECK(limitIn("error: local memory (65540) exceeds limit (65536) in function 'f'") == 65536);
    CHECK(limitIn("error: local memory (9)\nerror: stack frame size (140000) exceeds limit (131056)") == -1);
}

TEST_CASE("Of 10000 kernels only those used last, or still held, stay loaded", "[cache]") {
    FakeDevice device;
    KernelCache cache(device, std::nullopt, 8);
    const auto held = cache.get(sourceOf("held"));

    for (int i = 0; i < 10000; ++i) {
        cache.get(sourceOf("favourite"));
        cache.get(sourceOf(std::to_string(i)));
    }
    CHECK(device.alive == 8 + 1);
    CHECK(device.compiles == 10000 + 2);
}

TEST_CASE("A binary on disk saves the compile, if it is sound", "[cache]") {
    const ScratchFolder folder;
    FakeDevice device;
    REQUIRE(binaryFromNewCache(device, folder.path()) == "A:text");
    int expectedCompiles = 2;

    SECTION("sound") {
        expectedCompiles = 1;
    }
    SECTION("truncated") {
        const fs::path file = folder.files().at(0);
        fs::resize_file(file, fs::file_size(file) - 1);
    }
    SECTION("refused by the driver") {
        device.format = "B:";
    }

    // The second of these finds the repaired entry.
    CHECK(binaryFromNewCache(device, folder.path()) == device.format + "text");
    CHECK(binaryFromNewCache(device, folder.path()) == device.format + "text");
    CHECK(device.compiles == expectedCompiles);
}

TEST_CASE("Two devices share a folder but not their binaries", "[cache]") {
    const ScratchFolder folder;
    FakeDevice first;
    FakeDevice second;
    second.identity = "fake 2.0";

    for (int round = 0; round < 2; ++round) {
        binaryFromNewCache(first, folder.path());
        binaryFromNewCache(second, folder.path());
    }
    CHECK(first.compiles == 1);
    CHECK(second.compiles == 1);
}

TEST_CASE("A device without a compiler identity leaves the disk alone", "[cache]") {
    const ScratchFolder folder;
    FakeDevice device;
    device.identity.clear();

    CHECK(binaryFromNewCache(device, folder.path()) == "A:text");
    CHECK(folder.files().empty());
}

TEST_CASE("A folder that cannot be written is no error", "[cache]") {
    const ScratchFolder folder;
    FakeDevice device;

    SECTION("read-only") {
        fs::permissions(folder.path(), fs::perms::owner_read | fs::perms::owner_exec);
        CHECK(binaryFromNewCache(device, folder.path()) == "A:text");
    }
    SECTION("below a file, which stops an administrator too") {
        std::ofstream(folder.path() / "file") << "not a folder";
        CHECK(binaryFromNewCache(device, folder.path() / "file" / "cache") == "A:text");
    }
}

} // namespace gpuconv::test
