// Richardson-Lucy deconvolution of a shaken photograph. It writes deconvolve-before.pgm and
// deconvolve-after.pgm.

#include <gpuconv/gpuconv.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

namespace gc = gpuconv;

namespace {

constexpr int n = 192;
constexpr int reach = 7;
constexpr int taps = 2 * reach + 1;
constexpr float white = 50000;

/// A star of 18 spokes, which grow finer towards its middle.
std::vector<float> testChart() {
    std::vector<float> chart;
    for (int y = -n / 2; y < n / 2; ++y) {
        for (int x = -n / 2; x < n / 2; ++x) {
            const double spoke =
                std::clamp(std::hypot(x, y) / 18 * std::sin(18 * std::atan2(y, x)), 0.0, 1.0);
            chart.push_back(white *
                            static_cast<float>(0.05 + (std::hypot(x, y) < 0.45 * n ? 0.9 * spoke : 0)));
        }
    }
    return chart;
}

/// The path of a point of light while the camera shakes. It adds up to 1.
std::vector<float> shake() {
    constexpr int moments = 64;
    std::vector<float> spread(taps * taps);
    for (int moment = 0; moment < moments; ++moment) {
        const double t = 2.0 * moment / moments - 1;
        spread[std::lround(reach + 6 * t * t * t) * taps + std::lround(reach + 7 * std::sin(2 * t + 1))] +=
            1.0F / moments;
    }
    return spread;
}

/// What a 16-bit sensor counts, by the defining sum.
std::vector<std::uint16_t> photograph(const std::vector<float>& scene, const std::vector<float>& spread) {
    std::vector<std::uint16_t> counts(n * n);
    for (int i = 0; i < n * n; ++i) {
        double light = 0;
        for (int j = 0; j < taps * taps; ++j) {
            const int y = (i / n + reach - j / taps + n) % n;
            const int x = (i % n + reach - j % taps + n) % n;
            light += spread[j] * scene[y * n + x];
        }
        counts[i] = static_cast<std::uint16_t>(std::lround(light));
    }
    return counts;
}

/// Each round is r = d / (u * p), then u = u (r * flip p): two calls, and no kernel of our own.
std::vector<float> restore(const gc::Device& device, const std::vector<std::uint16_t>& counts,
                           const std::vector<float>& spread, int rounds) {
    const auto blur = gc::ConvolutionSpec(gc::Type::Float32, {n, n}, {taps, taps})
                          .mode(gc::Mode::Same)
                          .boundary(gc::Boundary::Wrap);
    const gc::Array observed("observed", gc::Type::UInt16, {n, n});
    const auto divide = [=](const gc::Sample& s) { return s.read(observed) / gc::max(s.value(), 1e-3); };
    const auto update = [](const gc::Sample& s) { return s.oldOutput() * s.value(); };

    gc::Convolution compare(device, gc::ConvolutionSpec(blur).onStore(divide));
    const gc::Convolution correct(compare.kernel(), gc::ConvolutionSpec(blur).correlate().onStore(update));
    compare.setKernel(spread);

    const gc::Buffer data(device, counts);
    gc::Buffer estimate(device, std::vector<float>(n * n, white / 2));
    gc::Buffer ratio(device, gc::Type::Float32, n * n);
    for (int round = 0; round < rounds; ++round) {
        compare.apply(estimate, ratio, gc::ApplyOptions().array("observed", data));
        correct.apply(ratio, estimate);
    }
    return estimate.read<float>();
}

void writePicture(const std::string& path, const auto& picture) {
    std::ofstream file(path, std::ios::binary);
    file << "P5 " << n << ' ' << n << " 255\n";
    for (const float light : picture) {
        file.put(static_cast<char>(std::lround(255 * std::clamp(light / white, 0.0F, 1.0F))));
    }
    if (!file.flush()) {
        throw std::runtime_error("cannot write " + path);
    }
}

/// The RMS distance, as a share of white.
double errorOf(const auto& picture, const std::vector<float>& scene) {
    double sum = 0;
    for (int i = 0; i < n * n; ++i) {
        sum += std::pow(picture[i] - scene[i], 2);
    }
    return std::sqrt(sum) / n / white;
}

double totalOf(const auto& picture) {
    return std::accumulate(picture.begin(), picture.end(), 0.0);
}

} // namespace

int main() try {
    const std::vector<float> scene = testChart();
    const std::vector<float> spread = shake();
    const std::vector<std::uint16_t> before = photograph(scene, spread);
    const std::vector<float> after = restore(gc::Device::open(), before, spread, 100);
    writePicture("deconvolve-before.pgm", before);
    writePicture("deconvolve-after.pgm", after);

    // The method keeps the total of light exactly, and without noise it converges on the scene.
    const bool right = std::abs(totalOf(after) / totalOf(before) - 1) < 1e-5 &&
                       errorOf(after, scene) < errorOf(before, scene) / 10;
    std::cout << "The error fell from " << errorOf(before, scene) << " to " << errorOf(after, scene)
              << (right ? ", right\n" : ", WRONG\n");
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
