// The potential of a charge in open space, by Hockney's method: the density convolved with 1 / (4 pi r).

#include <gpuconv/gpuconv.hpp>

#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

namespace gc = gpuconv;

namespace {

using std::numbers::pi;

constexpr double sigma = 0.05;

double gaussianDensity(double r) {
    return std::exp(-r * r / (2 * sigma * sigma)) / std::pow(2 * pi * sigma * sigma, 1.5);
}

double gaussianPotential(double r) {
    return std::erf(r / (sigma * std::numbers::sqrt2)) / (4 * pi * r);
}

/// A function of the distance from the point (centre, centre, centre), on n^3 points that are 1 / n apart.
std::vector<float> sample(int n, double centre, const auto& function) {
    std::vector<float> values;
    for (int z = 0; z < n; ++z) {
        for (int y = 0; y < n; ++y) {
            for (int x = 0; x < n; ++x) {
                values.push_back(
                    static_cast<float>(function(std::hypot(x - centre, y - centre, z - centre) / n)));
            }
        }
    }
    return values;
}

/// The potential of a density on n^3 cells that fill the unit cube.
std::vector<float> solve(const gc::Device& device, int n, const std::vector<float>& density) {
    const double h = 1.0 / n;

    // At r = 0 the kernel takes its mean over the cell.
    const auto green = [h](double r) { return (r > 0 ? 1 / r : 2.38008 / h) / (4 * pi); };

    // The kernel is even along each axis, so one octant of its (2n - 1)^3 taps says it all.
    const auto spec = gc::ConvolutionSpec(gc::Type::Float32, {n, n, n}, {n, n, n})
                          .mode(gc::Mode::Same)
                          .lags(gc::Lags::NonNegative)
                          .parity(0, gc::Parity::Even)
                          .parity(1, gc::Parity::Even)
                          .parity(2, gc::Parity::Even)
                          .scale(h * h * h);

    std::vector<float> potential(density.size());
    gc::Convolution(device, spec).setKernel(sample(n, 0, green)).apply(density, potential);
    return potential;
}

/// The method is of second order, and its relative L2 error for a Gaussian charge is known.
bool check(const gc::Device& device, int n, double knownError) {
    const double middle = (n - 1) / 2.0;
    const std::vector<float> found = solve(device, n, sample(n, middle, gaussianDensity));
    const std::vector<float> exact = sample(n, middle, gaussianPotential);

    double squaredError = 0;
    double squaredNorm = 0;
    for (std::size_t i = 0; i < exact.size(); ++i) {
        squaredError += std::pow(found[i] - exact[i], 2);
        squaredNorm += std::pow(exact[i], 2);
    }

    const double error = std::sqrt(squaredError / squaredNorm);
    const bool right = std::abs(error / knownError - 1) < 0.03;
    std::cout << n << "^3 cells: relative error " << error << (right ? ", right\n" : ", WRONG\n");
    return right;
}

} // namespace

int main() try {
    const gc::Device device = gc::Device::open();

    const bool coarse = check(device, 16, 7.2e-3);
    const bool medium = check(device, 32, 2.1e-3);
    const bool fine = check(device, 64, 5.6e-4);
    return coarse && medium && fine ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
