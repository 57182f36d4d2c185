// The demagnetising tensor N of Newell, Williams and Dunlop: a box-shaped cell of magnetisation M makes a
// mean field of -N M in another.

#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace demag {

/// A box of nx by ny by nz cells, each dx by dy by dz.
struct Mesh {
    int nx, ny, nz;
    double dx, dy, dz;

    int cells() const { return nx * ny * nz; }
};

namespace newell {

/// An entry is a sixth difference, which cancels most digits of f and g at long range.
using Real = long double;

/// Wherever a denominator in f or g vanishes, so does the factor on its term.
inline Real ratio(Real a, Real b) {
    return b == 0 ? 0 : a / b;
}

inline Real f(Real x, Real y, Real z) {
    const Real r = std::hypot(x, y, z);
    return y / 2 * (z * z - x * x) * std::asinh(ratio(y, std::hypot(x, z))) +
           z / 2 * (y * y - x * x) * std::asinh(ratio(z, std::hypot(x, y))) -
           x * y * z * std::atan(ratio(y * z, x * r)) + (2 * x * x - y * y - z * z) * r / 6;
}

inline Real g(Real x, Real y, Real z) {
    const Real r = std::hypot(x, y, z);
    return x * y * z * std::asinh(ratio(z, std::hypot(x, y))) +
           y / 6 * (3 * z * z - y * y) * std::asinh(ratio(x, std::hypot(y, z))) +
           x / 6 * (3 * z * z - x * x) * std::asinh(ratio(y, std::hypot(x, z))) -
           z * z * z / 6 * std::atan(ratio(x * y, z * r)) - z * y * y / 2 * std::atan(ratio(x * z, y * r)) -
           z * x * x / 2 * std::atan(ratio(y * z, x * r)) - x * y * r / 3;
}

/// xx xy xz yy yz zz between two cells that are i, j and k cells apart.
inline std::array<Real, 6> entries(const Mesh& mesh, int i, int j, int k) {
    const Real volume = Real{mesh.dx} * mesh.dy * mesh.dz;
    const auto weight = [](int step) { return step == 0 ? 2 : -1; };

    std::array<Real, 6> sums{};
    for (const int a : {-1, 0, 1}) {
        for (const int b : {-1, 0, 1}) {
            for (const int c : {-1, 0, 1}) {
                const Real x = Real{mesh.dx} * (i + a);
                const Real y = Real{mesh.dy} * (j + b);
                const Real z = Real{mesh.dz} * (k + c);
                const Real w = weight(a) * weight(b) * weight(c) / (4 * std::numbers::pi_v<Real> * volume);
                const std::array terms{f(x, y, z), g(x, y, z), g(x, z, y),
                                       f(y, x, z), g(y, z, x), f(z, x, y)};
                for (int entry = 0; entry < 6; ++entry) {
                    sums[entry] += w * terms[entry];
                }
            }
        }
    }
    return sums;
}

} // namespace newell

/// N at the lags that are not negative, as an array of nz by ny by nx by 6.
inline std::vector<float> newellTensor(const Mesh& mesh) {
    std::vector<float> tensor;
    for (int k = 0; k < mesh.nz; ++k) {
        for (int j = 0; j < mesh.ny; ++j) {
            for (int i = 0; i < mesh.nx; ++i) {
                for (const newell::Real entry : newell::entries(mesh, i, j, k)) {
                    tensor.push_back(static_cast<float>(entry));
                }
            }
        }
    }
    return tensor;
}

} // namespace demag
