// Poisson's equation in a box with no flux through its walls, as for the pressure of an incompressible flow.
// Cosines have no slope at the walls, and each is an eigenvector of the five-point Laplacian.

#include <gpuconv/gpuconv.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

namespace gc = gpuconv;

namespace {

constexpr int rows = 48;
constexpr int columns = 60;

/// The potential of mean 0 whose Laplacian is `source`, on cells of size 1.
std::vector<float> solve(const gc::Device& device, const std::vector<float>& source) {
    const auto divideByEigenvalue = [](const gc::Bin& bin) {
        const auto along = [&](int axis) { return -4 * norm(sin(std::numbers::pi * bin.frequency(axis))); };
        return select(bin.isDc(), 0, bin.value() / (along(0) + along(1)));
    };
    const auto cosines = gc::FftSpec(gc::Type::Float32, {rows, columns}).basis(gc::Basis::Cosine2);
    const gc::Fft forward(device, gc::FftSpec(cosines).onSpectrum(divideByEigenvalue));
    const gc::Fft inverse(device, gc::FftSpec(cosines).inverse());

    gc::Buffer spectrum(device, gc::Type::Float32, rows * columns);
    std::vector<float> potential(source.size());
    forward.apply(source, spectrum);
    inverse.apply(spectrum, potential);
    return potential;
}

/// Beyond a wall lies the cell's own value, so nothing flows through it.
float laplacian(const std::vector<float>& potential, int y, int x) {
    const auto at = [&](int row, int column) {
        return potential[std::clamp(row, 0, rows - 1) * columns + std::clamp(column, 0, columns - 1)];
    };
    return at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1) - 4 * at(y, x);
}

} // namespace

int main() try {
    // What flows in must flow out: a source near a corner, and a sink on a wall.
    std::vector<float> source(rows * columns);
    source[3 * columns + 5] = 1;
    source[30 * columns + columns - 1] = -1;

    const std::vector<float> potential = solve(gc::Device::open(), source);

    float residual = 0;
    for (int y = 0; y < rows; ++y) {
        for (int x = 0; x < columns; ++x) {
            residual += std::abs(laplacian(potential, y, x) - source[y * columns + x]) / (rows * columns);
        }
    }
    const bool right = residual < 2e-6;
    std::cout << "mean residual " << residual << (right ? ", right\n" : ", WRONG\n");
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
