// Matched filters: correlate what was received with each code that may have been sent. The peak tells which
// one it was, and when it came.

#include <gpuconv/gpuconv.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <iostream>
#include <numbers>
#include <vector>

namespace gc = gpuconv;

namespace {

using Complex = std::complex<float>;

/// Barker's code of 13 chips compresses to a peak of 13, between sidelobes that are 0 and 1 in turn.
bool compressPulse(const gc::Device& device) {
    const std::vector<float> barker{1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1};
    std::vector<float> response(25);
    gc::Convolution filter(device, gc::ConvolutionSpec(gc::Type::Float32, {13}, {13}).correlate());
    filter.setKernel(barker).apply(barker, response);

    bool right = true;
    for (int lag = -12; lag <= 12; ++lag) {
        const int known = lag == 0 ? 13 : 1 - std::abs(lag) % 2;
        right = right && std::abs(response[12 + lag] - static_cast<float>(known)) < 1e-4;
    }
    std::cout << "Barker 13: a peak of " << response[12] << (right ? ", right\n" : ", WRONG\n");
    return right;
}

constexpr int period = 1021;

/// exp(-i pi root n (n + 1) / period)
std::vector<Complex> zadoffChu(int root) {
    std::vector<Complex> code(period);
    for (int n = 0; n < period; ++n) {
        code[n] = Complex(std::polar(1.0, -std::numbers::pi * root * n * (n + 1) / period));
    }
    return code;
}

/// A Zadoff-Chu code of prime period correlates with itself to the period at one lag and to 0 at all others.
/// With any other root, the magnitude is the square root of the period at every lag.
bool searchBank(const gc::Device& device, int sentRoot, int delay) {
    constexpr std::array roots{7, 25, 29, 34};
    std::vector<Complex> bank;
    for (const int root : roots) {
        std::ranges::copy(zadoffChu(root), std::back_inserter(bank));
    }

    std::vector<Complex> received = zadoffChu(sentRoot);
    std::ranges::rotate(received, received.end() - delay);

    // The signal lacks the bank's first axis, so it is transformed once for all the codes.
    const auto spec = gc::ConvolutionSpec(gc::Type::ComplexFloat32, {period}, {std::ssize(roots), period})
                          .axes({-1})
                          .mode(gc::Mode::Circular)
                          .correlate();
    std::vector<Complex> responses(bank.size());
    gc::Convolution(device, spec).setKernel(bank).apply(received, responses);

    bool right = true;
    for (int i = 0; i < std::ssize(responses); ++i) {
        const int matched = i % period == delay ? period : 0;
        const double known = roots[i / period] == sentRoot ? matched : std::sqrt(period);
        right = right && std::abs(std::abs(responses[i]) - known) < 1e-3;
    }

    const auto peak = std::ranges::max_element(responses, {}, [](Complex z) { return std::abs(z); });
    const auto index = peak - responses.begin();
    std::cout << "Zadoff-Chu: a peak of " << std::abs(*peak) << " for root " << roots[index / period]
              << " at lag " << index % period << (right ? ", right\n" : ", WRONG\n");
    return right;
}

} // namespace

int main() try {
    const gc::Device device = gc::Device::open();

    const bool pulse = compressPulse(device);
    const bool bank = searchBank(device, 25, 300);
    return pulse && bank ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
