#include "fft/roots.hpp"

#include <cmath>
#include <numbers>

namespace gpuconv::fft {

std::complex<long double> rootOfUnity(std::int64_t k, std::int64_t n) {
    // The angle is reduced in integers to the first octant, where it loses no digits.
    const std::int64_t quadrant = 4 * (k % n) / n;
    const std::int64_t within = 4 * (k % n) % n;
    const auto sine = [n](std::int64_t part) {
        const long double unit = std::numbers::pi_v<long double> / 2 / static_cast<long double>(n);
        return 2 * part <= n ? std::sin(unit * static_cast<long double>(part))
                             : std::cos(unit * static_cast<long double>(n - part));
    };

    std::complex<long double> root(sine(n - within), -sine(within));
    for (std::int64_t turn = 0; turn < quadrant; ++turn) {
        root = {root.imag(), -root.real()};
    }
    return root;
}

} // namespace gpuconv::fft
