// Micromagnetics: the stray field of a magnet is its magnetisation convolved with a symmetric 3 x 3 tensor.

#include "film.hpp"
#include "newell.hpp"
#include "vector.hpp"

#include <gpuconv/gpuconv.hpp>

#include <iostream>
#include <string_view>

namespace gc = gpuconv;

namespace demag {
namespace {

/// h = -N * m, with open boundaries.
gc::ConvolutionSpec strayFieldSpec(const Mesh& mesh) {
    auto spec =
        gc::ConvolutionSpec(gc::Type::Float32, {mesh.nz, mesh.ny, mesh.nx, 3}, {mesh.nz, mesh.ny, mesh.nx, 6})
            .matrix(gc::Matrix::Symmetric)
            .channelAxis(-1)
            .mode(gc::Mode::Same)
            .lags(gc::Lags::NonNegative)
            .scale(-1);

    // The entry xy is odd along x and y and even along z, and so on. The axes run z, y, x.
    for (int row = 0; row < 3; ++row) {
        for (int column = row; column < 3; ++column) {
            for (int direction = 0; direction < 3; ++direction) {
                const bool isOdd = (direction == row) != (direction == column);
                spec.parity(row, column, 2 - direction, isOdd ? gc::Parity::Odd : gc::Parity::Even);
            }
        }
    }

    // A single layer has only lag 0 along z, where xz and yz vanish.
    if (mesh.nz == 1) {
        spec.absent(0, 2).absent(1, 2);
    }
    return spec;
}

class StrayField {
public:
    StrayField(const gc::Device& device, const Mesh& mesh) : conv_(device, strayFieldSpec(mesh)) {
        conv_.setKernel(newellTensor(mesh));
    }

    Field operator()(const Field& m) const {
        Field h(m.size());
        conv_.apply(gc::ConstView(m.data(), gc::Type::Float32, 3 * std::ssize(m)),
                    gc::View(h.data(), gc::Type::Float32, 3 * std::ssize(h)));
        return h;
    }

private:
    gc::Convolution conv_;
};

bool report(std::string_view what, Vector found, Vector known, double tolerance) {
    const bool right = length(found - known) < tolerance;
    std::cout << what << ": " << found.x << ' ' << found.y << ' ' << found.z
              << (right ? ", right\n" : ", WRONG\n");
    return right;
}

/// On any mesh, a prism of uniform m has a mean field of -D m. Aharoni gives the diagonal D in closed form.
bool checkFactors(const gc::Device& device, std::string_view what, const Mesh& mesh, Vector known) {
    const Field h = StrayField(device, mesh)(Field(mesh.cells(), {1, 1, 1}));
    return report(what, -1 * mean(h), known, 1e-6);
}

/// muMAG standard problem 4: a film relaxes to an S state, and then a field reverses it. Unlike the factors,
/// this depends on the entries off the diagonal.
bool checkReversal(const gc::Device& device, const Mesh& mesh) {
    const StrayField strayField(device, mesh);
    Film film{mesh, std::cref(strayField), Field(mesh.cells(), unit({1, 0.1F, 0}))};
    film.relax();
    const bool relaxed = report("Mean m of the S state", mean(film.m), {0.967F, 0.125F, 0}, 1e-3);

    constexpr double step = 0.2e-12;
    film.appliedTesla = {-24.6e-3F, 4.3e-3F, 0};
    double seconds = 0;
    double before = 0;
    double mx = mean(film.m).x;
    while (mx > 0 && seconds < 0.2e-9) {
        film.advance(step);
        seconds += step;
        before = std::exchange(mx, mean(film.m).x);
    }

    const double nanoseconds = 1e9 * (seconds + step * mx / (before - mx));
    const bool reversed = std::abs(nanoseconds - 0.1386) < 2e-4;
    std::cout << "Mean mx crosses zero at " << nanoseconds << " ns" << (reversed ? ", right\n" : ", WRONG\n");
    return relaxed && reversed;
}

} // namespace
} // namespace demag

int main() try {
    using namespace demag;
    const gc::Device device = gc::Device::open();

    constexpr Mesh cube{8, 12, 16, 1.0 / 8, 1.0 / 12, 1.0 / 16};
    constexpr Mesh prism{8, 12, 16, 1.0 / 8, 2.0 / 12, 3.0 / 16};
    constexpr Mesh film{128, 32, 1, 500e-9 / 128, 125e-9 / 32, 3e-9};

    bool right = checkFactors(device, "Factors of a cube", cube, 1.0 / 3 * Vector{1, 1, 1});
    right &= checkFactors(device, "Factors of 1 x 2 x 3", prism, {0.53879031F, 0.27839172F, 0.18281798F});
    right &= checkFactors(device, "Factors of 500 x 125 x 3", film, {0.00917967F, 0.03817612F, 0.95264421F});
    right &= checkReversal(device, film);
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
