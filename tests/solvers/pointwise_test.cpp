#include "support/answers.hpp"
#include "support/data.hpp"
#include "support/direct.hpp"
#include "support/refusals.hpp"
#include "support/scene.hpp"
#include "trials/random_trial.hpp"
#include "trials/strided_array.hpp"

#include <fmt/ranges.h>

#include <numeric>

namespace gpuconv::test {
namespace {

using trials::Index;

void checkRandomPointwise(Scene& scene) {
    const Shape shape = scene.shapeWith(scene.dice.between(1, 300));
    const bool inPlace = scene.dice.oneIn(3);
    const Strides from = trials::randomStrides(scene.dice, shape, false);
    const Strides to = inPlace ? from : trials::randomStrides(scene.dice, shape, false);
    scene.say(fmt::format("strides {} and {}, in place {}", from, to, inPlace));

    PointwiseSpec spec = PointwiseSpec(scene.type, shape).onStore([](const Sample& s) {
        return s.value() * s.value() + s.index(-1) % 4 - s.oldOutput();
    });
    from.empty() ? void() : void(spec.inputStrides(from));
    to.empty() ? void() : void(spec.outputStrides(to));
    inPlace ? void(spec.inPlace()) : void();

    trials::StridedArray input({scene.type, shape, from});
    trials::StridedArray separate({scene.type, shape, to});
    trials::StridedArray& output = inPlace ? input : separate;
    const ExactArray x = scene.data(scene.type, shape).exact;
    ExactArray expected = inPlace ? x : scene.data(scene.type, shape).exact;
    input.assign(x);
    output.assign(expected);
    trials::forEachIndex(shape, [&](const Index& i) {
        expected[i] = x[i] * x[i] + Exact(static_cast<long double>(i.back() % 4)) - expected[i];
    });

    const Pointwise plan(scene.device, spec);
    plan.apply(input.memory().front(), output.memory().front());
    scene.requireClose(output.values(shape).values, expected.values, 1);
    trials::require(plan.info().launches() == 1 && plan.info().workspaceBytes() == 0, plan.info().describe());
}

/// What gpuconv asks of an `mdspan`.
struct Matrix {
    float* first;
    Shape extents;
    Strides strides;

    static constexpr int rank() { return 2; }
    std::int64_t extent(std::size_t axis) const { return extents[axis]; }
    std::int64_t stride(std::size_t axis) const { return strides[axis]; }
    float* data() const { return first; }
};

Floats counting(std::size_t count) {
    Floats values(count);
    std::iota(values.begin(), values.end(), 0.0F);
    return values;
}

} // namespace

TEST_CASE("A pointwise plan is one launch, in any layout", "[pointwise]") {
    checkScenes(100, checkRandomPointwise);
}

TEST_CASE("A plan takes 64 words of parameters, and no more", "[pointwise]") {
    const auto summing = [](int count) {
        return PointwiseSpec(Type::Float32, {2}).onStore([=](const Sample& s) {
            Expr total = s.value();
            for (int i = 0; i < count; ++i) {
                total += s.parameter(std::to_string(i)) * (i + 1);
            }
            return total;
        });
    };
    const Pointwise plan(testDevice(), summing(64));
    Buffer first(testDevice(), Type::Float32, 2);
    Buffer second(testDevice(), Type::Float32, 2);
    const Buffer input(testDevice(), Floats{0, 1});
    for (const int factor : {1, -2}) {
        ApplyOptions options;
        for (int i = 0; i < 64; ++i) {
            options.parameter(std::to_string(i), factor * i);
        }
        plan.apply(input, factor == 1 ? first : second, options);
    }
    CHECK(first.read<float>() == Floats{87360, 87361});
    CHECK(second.read<float>() == Floats{-174720, -174719});
    checkFails([&] { summing(65).outputShape(); }, ErrorCode::LimitExceeded, "64");
}

TEST_CASE("A copy between equal types keeps every bit", "[pointwise]") {
    Column bytes = Column::random(Type::Int8, 16 * 100, 1, 200);
    for (const Type type : {Type::UInt8, Type::Float16, Type::Float32, Type::Int64, Type::ComplexFloat64}) {
        const Buffer from(testDevice(), bytes.view().as(type));
        Buffer to(testDevice(), type, from.size());
        copy(testDevice(), from, to);
        Column copied(Type::Int8, bytes.size());
        to.read(copied.view().as(type));
        CHECK((copied == bytes));
    }
}

TEST_CASE("A copy converts as a store does, and a fill sets what its view holds", "[pointwise]") {
    std::vector<std::int8_t> bytes(4);
    copy(testDevice(), Floats{1.5F, -300, NAN, 2.5F}, bytes);
    CHECK(bytes == std::vector<std::int8_t>{2, -128, 0, 2});

    Buffer buffer(testDevice(), bytes);
    fill(testDevice(), buffer.subview(1, 2), -7);
    CHECK(buffer.read<std::int8_t>() == std::vector<std::int8_t>{2, -7, -7, 2});

    std::vector<std::complex<float>> pairs(2);
    fill(testDevice(), pairs, {1, -2});
    CHECK(pairs == std::vector<std::complex<float>>(2, {1, -2}));

    Floats three(3);
    checkFails([&] { copy(testDevice(), Floats(2), three); }, invalid, "2 and 3 elements");
    checkFails([&] { copy(testDevice(), pairs, View(three).subview(1)); }, invalid, "complex");
    checkFails([&] { fill(testDevice(), three, {1, 1}); }, invalid, "value");
    checkFails([&] { fill(testDevice(), bytes, 300); }, invalid, "value");
}

TEST_CASE("Strided views leave ghost cells alone, and know column-major order", "[pointwise]") {
    Buffer grid(testDevice(), counting(4 * 5));
    const auto inner = strided(grid, {4, 5}).interior({1, 1});
    Floats columns(6);
    copy(testDevice(), inner, strided(columns, {2, 3}, Order::ColumnMajor));
    CHECK(columns == Floats{6, 11, 7, 12, 8, 13});

    const auto spec = ConvolutionSpec(inner, {2}).mode(Mode::Causal).outputLike(inner).inPlace();
    Convolution(testDevice(), spec).setKernel(Floats{1, -1}).apply(inner, inner);
    fill(testDevice(), strided(grid, {4, 5}).slice(-1, 4, 1), -1);
    checkClose(grid.read<float>(), {0, 1, 2, 3, -1, 5, 6, 1, 1, -1, 10, 11, 1, 1, -1, 15, 16, 17, 18, -1});

    checkFails([&] { inner.interior({2, 0}); }, invalid, "axis");
    checkFails([&] { inner.slice(2, 0, 1); }, invalid, "axis");
    checkRefused(floats({2, 3}, {2}).outputLike(inner), "shape");
}

TEST_CASE("Anything like an mdspan gives its shape and strides, negative ones too", "[pointwise]") {
    Floats memory = counting(12);
    Floats dense(4);
    copy(testDevice(), strided(Matrix{&memory[9], {2, 2}, {-4, 2}}), dense);
    CHECK(dense == Floats{9, 11, 5, 7});
}

TEST_CASE("A kernel may be a formula of its taps' lags", "[pointwise]") {
    const Mode mode = GENERATE(Mode::Same, Mode::Causal, Mode::Full);
    const int origin = mode == Mode::Same ? 3 : 0;
    const Floats x = randomFloats(50, 1);
    Convolution plan(testDevice(), floats({50}, {7}).mode(mode));
    for (const float slope : {0.5F, -2.0F}) {
        plan.generateKernel([](const Tap& tap) { return 1 + tap.lag(0) * tap.parameter("slope"); },
                            ApplyOptions().parameter("slope", slope));
        Floats taps = counting(7);
        std::ranges::for_each(taps,
                              [&](float& tap) { tap = 1 + (tap - static_cast<float>(origin)) * slope; });
        const Floats expected = directSum(x, taps, mode);
        CHECK(relativeDistance(resultOf<float>(plan, x, expected.size()), expected) < 1e-6);
    }
}

TEST_CASE("A pointwise plan with a variable axis is right within its tiles and at their ends",
          "[pointwise]") {
    constexpr std::int64_t rows = 400;
    constexpr std::int64_t bound = 4096;
    const Array sums("sums", Type::Float32, {rows, 1});
    const Pointwise plan(
        testDevice(), PointwiseSpec(Type::Float32, {rows, bound}).variable(1).onStore([=](const Sample& s) {
            s.sum(sums, s.value());
            return s.value() + s.index(1);
        }));
    const std::int64_t n = GENERATE(1, 700, 1024, 3001);
    std::vector<float> x(rows * n);
    std::vector<float> expected(rows * n + 1, -1);
    std::vector<float> expectedSums(rows);
    for (std::int64_t i = 0; i < rows * n; ++i) {
        x[i] = static_cast<float>(i * i % 101);
        expected[i] = x[i] + static_cast<float>(i % n);
        expectedSums[i / n] += x[i];
    }

    Buffer y(testDevice(), std::vector<float>(expected.size(), -1));
    std::vector<float> actualSums(rows);
    plan.apply(Buffer(testDevice(), x), y, ApplyOptions().length(1, n).array("sums", actualSums));
    CHECK((y.read<float>() == expected));
    CHECK(actualSums == expectedSums);
}

} // namespace gpuconv::test
