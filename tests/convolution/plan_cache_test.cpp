#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/direct.hpp"
#include "support/refusals.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {

namespace {

/// Starts each test with an empty cache, and restores its default limit.
struct EmptyCache {
    EmptyCache() { releaseCachedPlans(); }
    EmptyCache(const EmptyCache&) = delete;
    EmptyCache& operator=(const EmptyCache&) = delete;
    ~EmptyCache() { setCacheLimit(std::nullopt); }

    std::int64_t misses() const { return cacheInfo().misses - before.misses; }

    CacheInfo before = cacheInfo();
};

/// Convolves device arrays in one call, and checks the result.
std::vector<float> convolvedOnce(std::int64_t n, std::int64_t k, Mode mode = Mode::Full, double scale = 1) {
    const std::vector<float> x = randomFloats(n, n);
    const std::vector<float> taps = randomFloats(k, k + 1);
    std::vector<float> expected = directSum(x, taps, mode);
    std::ranges::for_each(expected, [&](float& value) { value *= static_cast<float>(scale); });
    Buffer y(testDevice(), Type::Float32, std::ssize(expected));
    convolve(testDevice(), Buffer(testDevice(), x), taps, y, floats({n}, {k}).mode(mode).scale(scale));
    std::vector<float> result = y.read<float>();
    if (!(relativeDistance(result, expected) < 2e-6)) {
        throw std::runtime_error(fmt::format("{} samples with {} taps are wrong", n, k));
    }
    return result;
}

} // namespace

TEST_CASE_METHOD(EmptyCache, "Long signals with a short filter share one plan, at any scale", "[cache]") {
    const std::vector<float> first = convolvedOnce(33001, 31);
    const Statistics planned = statistics();
    for (const std::int64_t n : {32768, 47111, 140000}) {
        convolvedOnce(n, 31, Mode::Full, 1 / static_cast<double>(n));
    }
    CHECK(convolvedOnce(33001, 31) == first);
    CHECK(misses() == 1);
    CHECK(cacheInfo().hits - before.hits == 4);
    CHECK(statistics().kernels == planned.kernels);
}

TEST_CASE_METHOD(EmptyCache, "Two recordings of any lengths share a few plans", "[cache]") {
    const Mode mode = GENERATE(Mode::Full, Mode::Same, Mode::Valid);
    for (std::int64_t i = 0; i < 12; ++i) {
        convolvedOnce(1000 - 7 * i, 630 - 5 * i, mode);
        convolvedOnce(300 + i, 630 - 5 * i, mode);
    }
    CHECK(misses() <= 4);
}

TEST_CASE_METHOD(EmptyCache, "Transforms of awkward lengths share their kernels", "[cache]") {
    for (const std::int64_t n : {401, 409, 449, 466, 509}) {
        const std::vector<float> x = randomFloats(n, n);
        std::vector<float> bins(2 * (n / 2 + 1));
        transform(testDevice(), x, View(bins).as(Type::ComplexFloat32), FftSpec(Type::Float32, {n}));
        CHECK(relativeDistance(bins, directSpectrum(x, n, n / 2 + 1)) < 1e-6);
    }
    CHECK(misses() == (testDevice().info().limits.int64 ? 1 : 5));
}

TEST_CASE_METHOD(EmptyCache, "Equal operations share a plan, and others do not", "[cache]") {
    const auto shifted = [](double by) {
        std::vector<float> y(4);
        convolve(testDevice(), std::vector<float>{1, 2, 3}, std::vector<float>{1, 1}, y,
                 floats({3}, {2}).onStore([by](const Sample& s) { return s.value() + by; }));
        return y.back();
    };
    CHECK(shifted(1) == Approx(4));
    CHECK(shifted(2) == Approx(5));
    CHECK(shifted(1) == Approx(4));
    CHECK(misses() == 2);
}

TEST_CASE_METHOD(EmptyCache, "The cache keeps any number of plans within its bytes", "[cache]") {
    const auto rotate = [] {
        for (std::int64_t k = 2; k < 22; ++k) {
            convolvedOnce(40, k);
        }
    };
    rotate();
    const CacheInfo full = cacheInfo();
    rotate();
    CHECK(misses() == 20);
    CHECK(full.plans == 20);

    setCacheLimit(full.bytes / 2);
    CHECK(cacheInfo().bytes <= full.bytes / 2);
    CHECK(cacheInfo().plans > 2);
    convolvedOnce(40, 21);
    CHECK(misses() == 20);

    setCacheLimit(0);
    convolvedOnce(40, 21);
    CHECK(cacheInfo().bytes == 0);
    checkFails([] { setCacheLimit(-1); }, invalid, "0 or more");
}

TEST_CASE_METHOD(EmptyCache, "Threads share one plan, each with its own taps", "[cache][threads]") {
    const auto results =
        onThreads(6, [](int thread) { return convolvedOnce(900 + thread, 130 + thread).size(); });
    CHECK(results.back() == 905 + 135 - 1);
    CHECK(misses() == 1);
}

TEST_CASE_METHOD(EmptyCache, "A call can bring the memory that it works in", "[cache]") {
    const std::vector<float> x = randomFloats(100, 1);
    const std::vector<float> taps = randomFloats(20, 2);
    const Buffer input(testDevice(), x);
    Buffer y(testDevice(), Type::Float32, 119);
    int requests = 0;
    const auto convolveWith = [&](std::int64_t lacking) {
        convolve(testDevice(), input, taps, y, floats({100}, {20}),
                 ApplyOptions().allocator([&](std::int64_t bytes) {
                     ++requests;
                     return Buffer(testDevice(), Type::UInt8, bytes - lacking).subview(0);
                 }));
    };
    convolveWith(0);
    CHECK(requests > 0);
    CHECK(relativeDistance(y.read<float>(), directSum(x, taps, Mode::Full)) < 1e-6);
    checkFails([&] { convolveWith(1); }, invalid, "the allocator was asked for");
}

} // namespace gpuconv::test
