#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {
namespace {

using Floats = std::vector<float>;

Floats applied(const Convolution& convolution, const Floats& input) {
    Floats output(input.size());
    convolution.apply(input, output);
    return output;
}

/// Two rows through 41 taps, in several launches.
struct Filter {
    /// By a plan that shares nothing.
    Floats alone(const ConvolutionSpec& other, const Floats& kernel) const {
        return applied(Convolution(device, other).setKernel(kernel), input);
    }

    Device device = testDevice().withLimits("shared=512");
    ConvolutionSpec spec =
        ConvolutionSpec(Type::Float32, {2, 300}, {41}).mode(Mode::Same).method(Method::Fft);
    Floats input = randomFloats(600, 1);
    Floats first = randomFloats(41, 2);
    Floats second = randomFloats(41, 3);
};

/// Entry (i, j) is odd along the axes i and j, if they differ, and even along the rest.
ConvolutionSpec withDemagnetisingParities(ConvolutionSpec spec) {
    for (int row = 0; row < 3; ++row) {
        for (int column = row; column < 3; ++column) {
            for (int axis = 0; axis < 3; ++axis) {
                const bool odd = (axis == row) != (axis == column);
                spec.parity(row, column, 1 + axis, odd ? Parity::Odd : Parity::Even);
            }
        }
    }
    return spec;
}

} // namespace

TEST_CASE_METHOD(Filter, "New taps reach every plan that shares the kernel", "[prepared]") {
    Convolution blur(device, spec);
    const Convolution correlation(blur.kernel(), ConvolutionSpec(spec).correlate());
    const Convolution adjoint = blur.adjoint();

    for (const Floats& taps : {first, second}) {
        blur.setKernel(taps);
        const Floats correlated = alone(ConvolutionSpec(spec).correlate(), taps);
        CHECK(applied(blur, input) == alone(spec, taps));
        CHECK(relativeDistance(applied(correlation, input), correlated) < 1e-6);
        CHECK(relativeDistance(applied(adjoint, input), correlated) < 1e-6);
    }
}

TEST_CASE_METHOD(Filter, "A swap of kernels changes one plan, and neither kernel", "[prepared]") {
    PreparedKernel a(device, spec);
    PreparedKernel b(device, spec);
    Convolution swapped(a.setTaps(first), spec);
    const Convolution kept(a, spec);

    CHECK(applied(swapped.setKernel(b.setTaps(second)), input) == alone(spec, second));
    CHECK(applied(kept, input) == alone(spec, first));

    const std::vector<float> third = randomFloats(first.size(), 9);
    b.setTaps(third);
    CHECK(applied(swapped, input) == alone(spec, third));
    CHECK(applied(swapped.setKernel(a), input) == alone(spec, first));
}

TEST_CASE_METHOD(Filter, "A prepared kernel outlives the plan that made it", "[prepared]") {
    const PreparedKernel kernel = Convolution(device, spec).setKernel(first).kernel();
    CHECK(applied(Convolution(kernel, spec), input) == alone(spec, first));
}

TEST_CASE_METHOD(Filter, "A short kernel serves inputs of any size", "[prepared]") {
    const auto causal = [](std::int64_t n) {
        return ConvolutionSpec(Type::Float32, {n}, {41}).mode(Mode::Causal);
    };
    PreparedKernel kernel(testDevice(), causal(100000).method(GENERATE(Method::OverlapSave, Method::Direct)));
    const Convolution shorter(kernel.setTaps(first), causal(600));
    CHECK(relativeDistance(applied(shorter, input), alone(causal(600), first)) < 1e-6);
    CHECK(shorter.info().method() != Method::Fft);
}

TEST_CASE("A demagnetising tensor stores about a real eighth of its spectrum", "[prepared]") {
    constexpr std::int64_t n = 64;
    const auto tensor = [](std::int64_t k) {
        return ConvolutionSpec(Type::Float32, {3, n, n, n}, {6, k, k, k})
            .mode(Mode::Same)
            .matrix(Matrix::Symmetric);
    };
    const auto bytes = [](const ConvolutionSpec& spec) { return planFor("sm_90", spec).kernelBytes(); };

    constexpr std::int64_t realEighth = 6 * (n + 1) * (n + 1) * (n + 1) * sizeof(float);
    CHECK(bytes(withDemagnetisingParities(tensor(2 * n - 1))) < 1.25 * realEighth);
    CHECK(bytes(withDemagnetisingParities(tensor(n).lags(Lags::NonNegative))) < 1.25 * realEighth);
    CHECK(bytes(tensor(2 * n - 1)) > 7 * realEighth);
    CHECK(bytes(tensor(2 * n - 1).absent(0, 2).absent(2, 1)) == bytes(tensor(2 * n - 1)) / 6 * 4);
}

} // namespace gpuconv::test
