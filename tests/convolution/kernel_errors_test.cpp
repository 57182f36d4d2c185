// Each misuse of a matrix, a parity, a boundary, a spectrum or a prepared kernel is refused with its cause.

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/refusals.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

#include <limits>

namespace gpuconv::test {
namespace {

using Floats = std::vector<float>;
using Bins = std::vector<std::complex<float>>;

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

/// 8 samples and 5 taps.
ConvolutionSpec line() {
    return floats({8}, {5});
}

/// 3 channels of 8 samples to 2.
ConvolutionSpec mixer() {
    return floats({3, 8}, {2, 3, 5}).matrix(Matrix::Full).mode(Mode::Same);
}

/// 3 channels of 8 samples to 3.
ConvolutionSpec tensor() {
    return floats({3, 8}, {6, 5}).matrix(Matrix::Symmetric).mode(Mode::Same);
}

/// For refusals that need a plan but do not depend on its device. This one has no compiler to wait for.
Device interpreter() {
    return Device::open("reference");
}

/// A kernel prepared for `first` does not serve `second`, though that is a valid spec.
void checkMisfit(const ConvolutionSpec& first, const ConvolutionSpec& second, const std::string& words) {
    INFO("expected: " << words);
    CHECK_NOTHROW(second.outputShape());
    const PreparedKernel kernel(interpreter(), first);
    checkFails([&] { const Convolution convolution(kernel, second); }, invalid, words);
}

void checkNoAdjoint(const ConvolutionSpec& spec, const std::string& words) {
    INFO("expected: " << words);
    const Convolution convolution(interpreter(), spec);
    checkFails([&] { convolution.adjoint(); }, invalid, words);
}

} // namespace

TEST_CASE("A kernel that is not the matrix it is said to be is refused, with the shape", "[errors]") {
    checkRefused(floats({3, 8}, {2, 4, 5}).matrix(Matrix::Full), "[2, 3, 5]");
    checkRefused(floats({3, 8}, {2, 1, 5}).matrix(Matrix::Full), "[2, 3, 5]");
    checkRefused(floats({1, 8}, {2, 3, 5}).matrix(Matrix::Full), "[2, 1, 5]");
    checkRefused(floats({8, 3}, {5, 2, 4}).matrix(Matrix::Full).channelAxis(-1), "[5, 2, 3]");
    checkRefused(floats({3, 8}, {5, 7}).matrix(Matrix::Symmetric), "[6, 7]");
    checkRefused(floats({3, 8}, {9, 7}).matrix(Matrix::Hermitian), "[6, 7]");
    checkRefused(floats({2, 8}, {6, 7}).matrix(Matrix::Symmetric), "[3, 7]");

    checkRefused(floats({3, 8}, {3}).matrix(Matrix::Full), "[O, I, taps...]");
    checkRefused(floats({3, 8}, {2, 3}).matrix(Matrix::Full), "[O, I, taps...]");
    checkRefused(floats({3, 8}, {6}).matrix(Matrix::Symmetric), "[C (C + 1) / 2, taps...]");
    checkRefused(floats({8}, {2, 3, 5}).matrix(Matrix::Full), "[2, 1, 5]");
    checkRefused(floats({4, 3, 8}, {5, 2, 3, 5}).matrix(Matrix::Full).axes({-1}), "must be equal");
    checkRefused(mixer().kernelStrides({5, 1}), "one stride for each axis");
    checkRefused(floats({5000, 8}, {2, 5000, 1}).matrix(Matrix::Full), "at most 4096",
                 ErrorCode::LimitExceeded);
    checkRefused(mixer().inPlace(), "of shape [2, 8]");
}

TEST_CASE("The channel axis exists, and is not convolved", "[errors]") {
    checkRefused(mixer().channelAxis(2), "axis 2 does not exist");
    checkRefused(mixer().channelAxis(-3), "axis -3 does not exist");
    checkRefused(mixer().channelAxis(0).axes({0, 1}), "is among the convolved axes");
    checkRefused(tensor().axes({0}), "name one with channelAxis");
    checkRefused(floats({3, 4, 8}, {6, 5}).matrix(Matrix::Symmetric).channelAxis(0),
                 "does not reach the channel axis 0");
    checkRefused(mixer().mode(0, Mode::Full), "not convolved");
}

TEST_CASE("The options of a matrix need one", "[errors]") {
    checkRefused(line().channelAxis(0), "channelAxis is set, but the kernel is not a matrix");
    checkRefused(line().absent(0, 0), "absent is set, but the kernel is not a matrix");
    checkRefused(line().mode(Mode::Same).parity(0, 0, 0, Parity::Even),
                 "entry is set, but the kernel is not a matrix");
    checkRefused(line().separateInputs(), "separateInputs is set, but the kernel is not a matrix");
    checkRefused(line().separateEntries(), "separateEntries is set, but the kernel is not a matrix");
    checkRefused(line().separateOutputs(), "separateOutputs is set, but the kernel is not a matrix");
}

TEST_CASE("An entry lies within its matrix", "[errors]") {
    checkRefused(mixer().absent(2, 0), "(2, 0), but the matrix is 2 by 3");
    checkRefused(mixer().absent(0, 3), "(0, 3), but the matrix is 2 by 3");
    checkRefused(mixer().absent(-1, 0), "(-1, 0), but the matrix is 2 by 3");
    checkRefused(tensor().absent(3, 3), "(3, 3), but the matrix is 3 by 3");
    checkRefused(mixer().parity(2, 0, 1, Parity::Even), "parity names entry (2, 0)");
    checkRefused(tensor().parity(0, -1, 1, Parity::Odd), "parity names entry (0, -1)");
}

TEST_CASE("A setting for one axis names a convolved one", "[errors]") {
    for (const auto& [axis, words] :
         {std::pair{0, "not convolved"}, {2, "axis 2 does not exist"}, {-3, "axis -3 does not exist"}}) {
        const auto rows = [] { return floats({4, 8}, {5}).mode(Mode::Same); };
        checkRefused(rows().mode(axis, Mode::Full), words);
        checkRefused(rows().boundary(axis, Boundary::Wrap), words);
        checkRefused(rows().origin(axis, 1), words);
        checkRefused(rows().window(axis, 0, 2), words);
        checkRefused(rows().lags(axis, Lags::Wrapped), words);
        checkRefused(rows().transformLength(axis, 16), words);
        checkRefused(rows().parity(axis, Parity::Even), words);
        checkRefused(tensor().parity(0, 1, axis, Parity::Even), words);
    }
}

TEST_CASE("A number that is no enumerator is refused", "[errors]") {
    checkRefused(line().mode(0, Mode{9}), "9 is not");
    checkRefused(line().boundary(Boundary{9}), "9 is not");
    checkRefused(line().lags(Lags{9}), "9 is not");
    checkRefused(line().mode(Mode::Same).parity(0, Parity{9}), "9 is not");
    checkRefused(line().method(Method{9}), "9 is not");
    checkRefused(tensor().matrix(Matrix{9}), "9 is not");
}

TEST_CASE("Valid and Circular take only their own boundary", "[errors]") {
    for (const Boundary other :
         {Boundary::Constant, Boundary::Nearest, Boundary::Reflect, Boundary::Mirror}) {
        checkRefused(line().mode(Mode::Valid).boundary(other), "valid mode takes only zero");
        checkRefused(line().mode(Mode::Circular).boundary(other), "circular mode takes only wrap");
    }
    checkRefused(line().mode(Mode::Valid).boundary(Boundary::Wrap), "valid mode takes only zero");
    checkRefused(line().mode(Mode::Circular).boundary(Boundary::Zero), "circular mode takes only wrap");
    checkRefused(floats({8, 8}, {3, 3}).mode(1, Mode::Circular).boundary(Boundary::Mirror), "axis 1");
}

TEST_CASE("A constant fits the input's type", "[errors]") {
    checkRefused(line().boundary(Boundary::Constant).constant({1, 2}), "the input is real");
    checkRefused(line().boundary(Boundary::Constant).constant(1e300), "the constant is 1e+300");
}

TEST_CASE("Origins, windows and lags are checked", "[errors]") {
    checkRefused(line().window(0, 0, 0), "length of the window along axis 0 is 0");
    checkRefused(line().window(0, 2, -1), "length of the window along axis 0 is -1");
    checkRefused(line().window(0, 0, largest), "length of the window", ErrorCode::LimitExceeded);
    checkRefused(line().window(0, largest, 2), "start of the window", ErrorCode::LimitExceeded);
    checkRefused(line().origin(0, -largest - 1), "the origin along axis 0", ErrorCode::LimitExceeded);

    checkRefused(line().lags(Lags::Wrapped).origin(0, 1), "its lags are not ascending");
    checkRefused(line().lags(Lags::NonNegative).parity(0, Parity::Even).origin(0, 1),
                 "its lags are not ascending");
    checkRefused(line().lags(Lags::NonNegative), "parity");
    checkRefused(floats({8, 8}, {3, 3}).lags(Lags::NonNegative).parity(0, Parity::Even), "axis 1");
    checkRefused(tensor().lags(Lags::NonNegative).parity(0, 0, 1, Parity::Even),
                 "every entry needs a parity");
}

TEST_CASE("A transform length that would alias is refused, with the shortest that does not", "[errors]") {
    checkRefused(line().transformLength(0, 11), "the shortest that does not is 12");
    checkRefused(line().mode(Mode::Same).transformLength(0, 9), "the shortest that does not is 10");
    checkRefused(line().mode(Mode::Valid).transformLength(0, 7), "the shortest that does not is 8");
    checkRefused(line().transformLength(0, 0), "transform length along axis 0 is 0");
    checkRefused(line().transformLength(0, -16), "transform length along axis 0 is -16");
    checkRefused(line().mode(Mode::Circular).transformLength(0, 16), "a circular axis is its 8 samples");
    checkRefused(line().transformLength(0, largest), "the transform length along axis 0",
                 ErrorCode::LimitExceeded);
    checkRefused(line().transformLength(0, 16).method(Method::Direct), "only the method Fft");
    checkRefused(line().transformLength(0, 16).method(Method::OverlapSave), "only the method Fft");

    CHECK(line().transformLength(0, 12).spectrumShape() == Shape{7});
    CHECK(line().mode(Mode::Same).transformLength(0, 10).spectrumShape() == Shape{6});
    CHECK(line().mode(Mode::Valid).transformLength(0, 8).spectrumShape() == Shape{5});
}

TEST_CASE("A spectrum needs a fixed grid", "[errors]") {
    Bins bins(64);
    PreparedKernel open(interpreter(), line());
    open.setTaps(Floats(5));
    checkFails([&] { line().spectrumShape(); }, invalid, "transformLength(0, 12)");
    checkFails([&] { open.setSpectrum(bins); }, invalid, "transformLength(0, 12)");
    checkFails([&] { open.getSpectrum(bins); }, invalid, "transformLength(0, 12)");
    checkFails([&] { floats({8, 8}, {3, 3}).mode(0, Mode::Circular).spectrumShape(); }, invalid,
               "transformLength(1, 10)");

    // Five taps have no room for a spectrum of eight.
    PreparedKernel periodic(interpreter(), line().mode(Mode::Circular));
    checkFails([&] { periodic.setSpectrum(Bins(5)); }, invalid, "shorter than its axis; set transformLength");
}

TEST_CASE("A spectrum of the wrong length or type is refused, with the shape", "[errors]") {
    PreparedKernel kernel(testDevice(), floats({6, 8}, {6, 8}).mode(Mode::Circular));
    Bins bins(30);
    checkFails([&] { kernel.getSpectrum(bins); }, ErrorCode::InvalidState, "getSpectrum needs a kernel");

    kernel.setTaps(randomFloats(48, 1)).getSpectrum(bins);
    const Bins before = bins;
    checkFails([&] { kernel.setSpectrum(Bins(29)); }, invalid, "[6, 5]");
    checkFails([&] { kernel.setSpectrum(Bins(48)); }, invalid, "[6, 5]");
    checkFails([&] { kernel.setSpectrum(Floats(29)); }, invalid, "[6, 5]");
    checkFails([&] { kernel.setSpectrum(std::vector<std::complex<double>>(30)); }, invalid,
               "complex-float64");
    checkFails([&] { kernel.setSpectrum(std::vector<double>(30)); }, invalid, "float64");

    Floats reals(60);
    checkFails([&] { kernel.getSpectrum(View(bins).subview(1)); }, invalid, "[6, 5]");
    checkFails([&] { kernel.getSpectrum(reals); }, invalid, "complex-float32");
    kernel.getSpectrum(bins);
    CHECK(bins == before);

    PreparedKernel matrix(interpreter(), mixer().transformLength(1, 10));
    checkFails([&] { matrix.setSpectrum(Bins(6)); }, invalid, "[2, 3, 6]");
}

TEST_CASE("A prepared kernel is refused by a spec that describes another", "[errors]") {
    checkMisfit(line(), floats({8}, {4}), "[5]");
    checkMisfit(line(), line().kernelType(Type::ComplexFloat32), "the spec has a complex-float32 kernel");
    checkMisfit(line(), line().kernelStrides({2}), "strides [2]");
    checkMisfit(line(), line().lags(Lags::Wrapped), "lags");
    checkMisfit(line(), line().outputType(Type::Float64), "the spec needs float64");
    checkMisfit(line(), line().inputType(Type::ComplexFloat32), "the spec needs complex-float32");
    checkMisfit(line(), line().prepareInput(), "the spec has a float32 input");
    checkMisfit(floats({4, 8}, {4, 5}), floats({4, 8}, {4, 5}).axes({1}), "axes");
    checkMisfit(tensor(), tensor().matrix(Matrix::Hermitian), "another form of matrix");
    checkMisfit(tensor().absent(0, 1), tensor(), "absent");
    checkMisfit(tensor().parity(1, Parity::Even), tensor(), "parity");
    checkMisfit(tensor().parity(1, Parity::Even), tensor().parity(1, Parity::Odd), "parity");
}

TEST_CASE("A prepared kernel is refused by a spec that needs another grid", "[errors]") {
    const auto fixed = [](std::int64_t length) { return line().mode(Mode::Same).transformLength(0, length); };
    checkMisfit(fixed(16), fixed(32), "period of 16, and the spec has a period of 32");
    checkMisfit(fixed(16), fixed(16).origin(0, 1), "origin");
    checkMisfit(fixed(10), line(), "period of 10");
    checkMisfit(line().method(Method::Direct), line().method(Method::Fft), "method");
    checkMisfit(line().method(Method::Direct), line().transformLength(0, 16), "period");

    // The first spec of each pair drops taps that cannot reach its window, or wraps them.
    const auto longKernel = [] { return floats({8}, {100}).method(Method::Fft); };
    checkMisfit(longKernel().mode(Mode::Causal), longKernel(), "it holds the lags from 0 to 7");
    checkMisfit(longKernel().mode(Mode::Circular), longKernel(), "wrapped to a period of 8");
}

TEST_CASE("A plan swaps only kernels from an equal spec on its own device", "[errors]") {
    Convolution convolution(testDevice(), line());
    Floats output(12);
    const PreparedKernel unset(testDevice(), line());
    checkFails([&] { convolution.setKernel(unset).apply(Floats(8), output); }, ErrorCode::InvalidState,
               "setKernel");

    const PreparedKernel shorter(testDevice(), floats({8}, {4}));
    checkFails([&] { convolution.setKernel(shorter); }, invalid, "comes from another spec");

    const Device reference = interpreter();
    const std::optional<Error> error =
        errorOf([&] { convolution.setKernel(PreparedKernel(reference, line())); });
    CHECK(error.has_value() == (testDevice().info().id != reference.info().id));
}

TEST_CASE("An adjoint that does not exist, or cannot be stored, is refused", "[errors]") {
    checkNoAdjoint(line().boundary(Boundary::Constant).constant(2), "constant");
    checkNoAdjoint(tensor().prepareInput(), "triangle");
    checkNoAdjoint(mixer().absent(0, 1).prepareInput(), "absent");
    checkNoAdjoint(line().lags(Lags::NonNegative).parity(0, Parity::Even).prepareInput(), "lags");
    checkNoAdjoint(floats({4, 8}, {5}).inputStrides({0, 1}), "in one place");
}

TEST_CASE("A plan that streams in pieces has no kernel to share and no adjoint", "[errors]") {
    const Convolution streamed(interpreter().withLimits("memory=65536"), floats({1000, 64}, {5}));
    REQUIRE(streamed.info().pieces() > 1);
    checkFails([&] { streamed.kernel(); }, ErrorCode::LimitExceeded, "pieces");
    checkFails([&] { streamed.adjoint(); }, ErrorCode::LimitExceeded, "pieces");
}

TEST_CASE("Separate entries come one to a view", "[errors]") {
    const Floats entry(5);
    const Floats shorter(4);
    const std::vector<double> doubles(5);
    Convolution apart(testDevice(), tensor().separateEntries());
    checkFails([&] { apart.setKernel(Floats(30)); }, invalid, "1 view");
    checkFails([&] { apart.setKernel(std::vector<ConstView>(5, entry)); }, invalid,
               "5 views, but the spec says 6");
    checkFails([&] { apart.setKernel(std::vector<ConstView>(9, entry)); }, invalid,
               "9 views, but the spec says 6");
    checkFails([&] { apart.setKernel({entry, entry, entry, shorter, entry, entry}); }, invalid,
               "has 4 elements");
    checkFails([&] { apart.setKernel({entry, doubles, entry, entry, entry, entry}); }, invalid, "is float64");

    Convolution together(testDevice(), tensor());
    checkFails([&] { together.setKernel(std::vector<ConstView>(6, entry)); }, invalid,
               "kernel was given as 6 views");
    checkFails([&] { together.setKernel(Floats(29)); }, invalid, "[6, 5]");
}

TEST_CASE("Separate channels come one to a view, and outputs share no element", "[errors]") {
    const Floats before = randomFloats(48, 1);
    Buffer data(testDevice(), before);
    const auto at = [&](std::int64_t offset) { return data.subview(offset, 8); };
    const std::vector<ConstView> inputs{at(0), at(8), at(16)};
    const std::vector<View> outputs{at(24), at(32)};

    Convolution apart(testDevice(), mixer().separateInputs().separateOutputs());
    apart.setKernel(randomFloats(30, 2));
    checkFails([&] { apart.apply(data.subview(0, 24), data.subview(24)); }, invalid,
               "input was given as 1 view");
    checkFails([&] { apart.apply({}, outputs); }, invalid, "0 views, but the spec says 3");
    checkFails([&] { apart.apply({at(0), at(8)}, outputs); }, invalid, "2 views, but the spec says 3");
    checkFails([&] { apart.apply(inputs, {at(24), at(32), at(40)}); }, invalid,
               "3 views, but the spec says 2");
    checkFails([&] { apart.apply(inputs, {at(24), data.subview(41)}); }, invalid, "has 7 elements");
    checkFails([&] { apart.apply(inputs, {at(24), at(24)}); }, invalid, "share elements");
    checkFails([&] { apart.apply(inputs, {at(24), at(31)}); }, invalid, "share elements");
    checkFails([&] { apart.apply(inputs, {at(32), at(23)}); }, invalid, "share elements");
    checkFails([&] { apart.apply(inputs, outputs, ApplyOptions().batch(1)); }, invalid, "channel");

    Convolution together(testDevice(), mixer());
    together.setKernel(randomFloats(30, 2));
    checkFails([&] { together.apply(inputs, {data.subview(24)}); }, invalid, "input was given as 3 views");
    checkFails([&] { together.apply({data.subview(0, 24)}, outputs); }, invalid,
               "output was given as 2 views");

    Convolution inPlace(testDevice(), tensor().separateInputs().separateOutputs().inPlace());
    inPlace.setKernel(randomFloats(30, 2));
    checkFails([&] { inPlace.apply(inputs, {at(0), at(8), at(17)}); }, invalid, "share elements");
    CHECK(data.read<float>() == before);

    apart.apply(inputs, outputs);
    CHECK(data.read<float>() != before);
}

TEST_CASE("Separate channels are limited in number, and in place they pair up", "[errors]") {
    checkRefused(floats({15, 8}, {14, 15, 3}).matrix(Matrix::Full).separateInputs().separateOutputs(),
                 "at most 28", ErrorCode::LimitExceeded);
    checkRefused(tensor().separateInputs().inPlace(), "the input comes in 3 views and the output in 1");
}

} // namespace gpuconv::test
