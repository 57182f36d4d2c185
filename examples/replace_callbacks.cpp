// Two jobs that take load and store callbacks in cuFFT or rocFFT. docs/callbacks.md has both forms.

#include <gpuconv/gpuconv.hpp>

#include <cmath>
#include <cstdint>
#include <iostream>
#include <numbers>
#include <vector>

namespace gc = gpuconv;

namespace {

constexpr int n = 256;
constexpr int cycles = 20;

double tone(double time) {
    return std::cos(2 * std::numbers::pi * cycles * time / n);
}

/// From 16-bit samples to levels in decibels of full scale, in one launch.
bool analyse(const gc::Device& device) {
    std::vector<std::int16_t> samples(n);
    std::vector<float> hann(n);
    for (int i = 0; i < n; ++i) {
        samples[i] = static_cast<std::int16_t>(std::lround(16384 * tone(i)));
        hann[i] = static_cast<float>(std::pow(std::sin(std::numbers::pi * i / n), 2));
    }

    const gc::Array window("window", gc::Type::Float32, {n});
    const gc::Fft analyser(device,
                           gc::FftSpec(gc::Type::Int16, {n})
                               .onLoad([=](const gc::Sample& s) { return s.value() * s.read(window); })
                               .scale(4.0 / n / 32768)
                               .onStore(gc::ops::decibels())
                               .outputType(gc::Type::Float32));
    std::vector<float> levels(n / 2 + 1);
    analyser.apply(samples, levels, gc::ApplyOptions().array("window", hann));

    // The tone is at half of full scale. A Hann window leaks half of that into each neighbour, and no
    // further.
    bool right = analyser.info().launches() == 1;
    for (int bin = 0; bin < std::ssize(levels); ++bin) {
        const int distance = std::abs(bin - cycles);
        const double known = 20 * std::log10(distance == 0 ? 0.5 : 0.25);
        right = right && (distance > 1 ? levels[bin] < -90 : std::abs(levels[bin] - known) < 1e-3);
    }
    std::cout << "A tone at " << levels[cycles] << " dB" << (right ? ", right\n" : ", WRONG\n");
    return right;
}

/// Forward transform, a phase ramp and inverse transform, in one launch. Each call sets its own delay.
bool delay(const gc::Device& device) {
    const auto ramp = [](const gc::Bin& b) {
        return b.value() * gc::polar(1, -2 * std::numbers::pi * b.frequency(0) * b.parameter("delay"));
    };
    const gc::Convolution line(
        device, gc::ConvolutionSpec(gc::Type::Float32, {n}).mode(gc::Mode::Circular).onSpectrum(ramp));

    std::vector<float> signal(n);
    for (int i = 0; i < n; ++i) {
        signal[i] = static_cast<float>(tone(i));
    }

    bool right = line.info().launches() == 1;
    for (const double samples : {0.25, -3.5}) {
        std::vector<float> delayed(n);
        line.apply(signal, delayed, gc::ApplyOptions().parameter("delay", samples));
        for (int i = 0; i < n; ++i) {
            right = right && std::abs(delayed[i] - tone(i - samples)) < 1e-5;
        }
        std::cout << "A delay of " << samples << " samples" << (right ? ", right\n" : ", WRONG\n");
    }
    return right;
}

} // namespace

int main() try {
    const gc::Device device = gc::Device::open();

    const bool analysed = analyse(device);
    const bool delayed = delay(device);
    return analysed && delayed ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
