#include "fft/roots.hpp"

namespace gpuconv::fft {

WideComplex rootOfUnity(std::int64_t k, std::int64_t n) {
    // The angle is reduced in integers to the first octant, where it loses no digits.
    const std::int64_t quadrant = 4 * (k % n) / n;
    const std::int64_t within = 4 * (k % n) % n;
    const Wide unit = wide::halfPi / Wide::ofInteger(n);
    const auto sine = [&](std::int64_t part) {
        return 2 * part <= n ? wide::sine(unit * Wide::ofInteger(part))
                             : wide::cosine(unit * Wide::ofInteger(n - part));
    };

    WideComplex root(sine(n - within), -sine(within));
    for (std::int64_t turn = 0; turn < quadrant; ++turn) {
        root = {root.im, -root.re};
    }
    return root;
}

} // namespace gpuconv::fft
