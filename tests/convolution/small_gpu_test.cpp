#include "support/answers.hpp"
#include "support/check_trials.hpp"
#include "support/data.hpp"
#include "support/fftw.hpp"
#include "support/refusals.hpp"
#include "trials/fft_trial.hpp"
#include "trials/operation_trial.hpp"

#include <gpuconv/gpuconv.hpp>

#include <numbers>

// A GPU with neither doubles nor 64-bit integers.
namespace gpuconv::test {
namespace {

Device smallGpu() {
    return testDevice().withLimits("fp64=0, int64=0");
}

} // namespace

TEST_CASE("Limits take away fp64 and int64, and never give them back", "[small]") {
    const DeviceLimits limits = smallGpu().withLimits("fp64=1,int64=1").info().limits;
    CHECK_FALSE(limits.float64);
    CHECK_FALSE(limits.int64);
    checkFails([] { testDevice().withLimits("int64=2"); }, invalid, "int64 must be 0 or 1");

    checkFails([] { Convolution(smallGpu(), {Type::Float64, {8}, {3}}); }, ErrorCode::Unsupported, "fp64");
    const auto wide =
        floats({8}, {3}).onStore([](const Sample& s) { return s.read(Array("a", Type::Int64, {1})); });
    checkFails([&] { Convolution(smallGpu(), wide); }, ErrorCode::Unsupported, "int64");
}

TEST_CASE("Random specs, operations and transforms need neither fp64 nor int64", "[small]") {
    checkOutcomes(450, [](unsigned i) {
        const trials::Population population{
            .mostElements = i % 10 == 0 ? 3000 : 150, .float64 = false, .int64 = false};
        const unsigned seed = 700000 + i;
        switch (i % 3) {
            case 0: return outcomeOf(randomTrial(seed, population), smallGpu(), seed, transformWithFftw);
            case 1: return outcomeOf(randomFftTrial(seed, population), smallGpu(), seed, transformWithFftw);
            default: return outcomeOfOperations(seed, population, smallGpu(), transformWithFftw);
        }
    });
}

TEST_CASE("Without int64, an index and a parameter add up in 32 bits", "[small]") {
    const Array table("table", Type::Float32, {4, 100});
    for (const Type type : {Type::Int32, Type::UInt32, Type::Int64}) {
        const Fft plan(
            smallGpu(),
            FftSpec(Type::Float32, {3, 1}).axes({1}).outputType(Type::Float32).onStore([&](const Sample& s) {
                const Expr row = s.index(0) + s.parameter("first", type);
                return s.gather(table, {row, 0}) + row % 7;
            }));
        const auto from = [&](double first) {
            Floats output(3);
            plan.apply(Floats(3), output,
                       ApplyOptions().array("table", Floats(400, 10)).parameter("first", first));
            return output;
        };
        CHECK(from(2) == Floats{12, 13, 4});
        CHECK(from(1 << 28) == Floats{2, 3, 4});
        checkFails([&] { from((1 << 28) + 1); }, ErrorCode::Unsupported, "without 64-bit integers");
    }
}

TEST_CASE("A long prime length needs no int64", "[small]") {
    constexpr std::int64_t n = 40009;
    Floats impulse(n);
    impulse[n - 2] = 1;
    std::vector<std::complex<float>> bins(n / 2 + 1);
    Fft(smallGpu(), FftSpec(Type::Float32, {n})).apply(impulse, bins);

    double worst = 0;
    for (std::int64_t k = 0; k <= n / 2; ++k) {
        const std::complex<double> exact = std::polar(1.0, 4 * std::numbers::pi * static_cast<double>(k) / n);
        worst = std::max(worst, std::abs(std::complex<double>(bins[k]) - exact));
    }
    CHECK(worst < 5e-6);
}

TEST_CASE("The README's plans and the signal tools are made without fp64 and int64", "[small][many-plans]") {
    const Device device = smallGpu();
    CHECK_NOTHROW(Convolution(device, floats({8, 1080, 1920}, {31, 31}).mode(Mode::Same)));
    CHECK_NOTHROW(Convolution(device, floats({4096}, {31})
                                          .mode(Mode::Circular)
                                          .onLoad([](const Sample& s) { return s.value() * s.value(); })
                                          .onSpectrum([](const Bin& b) {
                                              return select(abs(b.frequency(0)) < 0.1, b.value(), 0.0);
                                          })));

    const Shape sounds{2, 441000};
    CHECK_NOTHROW(signal::spectrogram(device, Type::Int16, sounds));
    CHECK_NOTHROW(signal::inverseStft(device, Type::Float32, sounds));
    CHECK_NOTHROW(signal::crossSpectrum(device, Type::Float32, sounds));
    CHECK_NOTHROW(signal::resample(device, Type::Float32, sounds, 480000));
    CHECK_NOTHROW(signal::hilbert(device, Type::Float32, sounds));
    CHECK_NOTHROW(signal::Fir(device, Type::Float32, Floats(5000),
                              {.channels = 2, .decimation = 3, .chunk = 128, .partitioned = true}));
    CHECK_NOTHROW(Fft(device, FftSpec(Type::Float32, {512, 512}).basis(Basis::Cosine4)));
}

TEST_CASE("Host arrays beyond a storage range go in pieces where there are no addresses", "[small]") {
    const Device device = smallGpu();
    const bool hasStorageRange =
        device.info().id.starts_with("vulkan") && device.info().kind == DeviceKind::Cpu;
    if (!hasStorageRange) {
        // No array may span 2^31 bytes.
        CHECK(Convolution(device, floats({1 << 20, 1024}, {3}).mode(Mode::Same)).info().pieces() > 1);
        return;
    }
    constexpr std::int64_t rows = 40960; // 160 MiB, where lavapipe's range is 128 MiB.
    Convolution plan(device, floats({rows, 1024}, {1}));
    CHECK(plan.info().pieces() > 1);
    const Floats input = randomFloats(rows * 1024, 1);
    CHECK((resultOf<float>(plan.setKernel(Floats{1}), input, input.size()) == input));
}

} // namespace gpuconv::test
