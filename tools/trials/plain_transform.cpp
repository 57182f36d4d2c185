#include "trials/plain_transform.hpp"

#include <numbers>
#include <span>

namespace gpuconv::trials {
namespace {

/// Decimation in time. `roots` are all those of unity of some multiple of the length.
void transformLine(const Exact* samples, std::size_t stride, std::span<Exact> bins,
                   std::span<const Exact> roots) {
    const std::size_t n = bins.size();
    if (n == 1) {
        bins[0] = *samples;
        return;
    }
    std::size_t radix = 2;
    while (n % radix != 0) {
        ++radix;
    }
    const std::size_t part = n / radix;
    for (std::size_t j = 0; j < radix; ++j) {
        transformLine(samples + j * stride, stride * radix, bins.subspan(j * part, part), roots);
    }

    std::vector<Exact> terms(radix);
    for (std::size_t low = 0; low < part; ++low) {
        for (std::size_t j = 0; j < radix; ++j) {
            terms[j] = bins[j * part + low];
        }
        for (std::size_t k = low; k < n; k += part) {
            bins[k] = terms[0];
            for (std::size_t j = 1; j < radix; ++j) {
                bins[k] += terms[j] * roots[j * k % n * (roots.size() / n)];
            }
        }
    }
}

void transformAxis(std::vector<Exact>& values, std::size_t length, std::size_t stride, int sign) {
    std::vector<Exact> roots(length);
    for (std::size_t k = 0; k < length; ++k) {
        roots[k] = std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * k / length);
    }

    std::vector<Exact> bins(length);
    for (std::size_t line = 0; line < values.size() / length; ++line) {
        Exact* const first = &values[line / stride * stride * length + line % stride];
        transformLine(first, stride, bins, roots);
        for (std::size_t k = 0; k < length; ++k) {
            first[k * stride] = bins[k];
        }
    }
}

} // namespace

void plainTransform(ExactArray& array, const std::vector<bool>& axes, int sign) {
    std::size_t stride = array.values.size();
    for (std::size_t a = 0; a < axes.size(); ++a) {
        stride /= array.shape[a];
        if (axes[a]) {
            transformAxis(array.values, array.shape[a], stride, sign);
        }
    }
}

} // namespace gpuconv::trials
