#include "trials/plain_transform.hpp"

// The one piece of the library that the oracle shares, which has tests of its own.
#include "../../src/support/wide.hpp"

#include <algorithm>
#include <span>

namespace gpuconv::trials {
namespace {

/// Decimation in time. `roots` are all those of unity of some multiple of the length.
void transformLine(const WideComplex* samples, std::size_t stride, std::span<WideComplex> bins,
                   std::span<const WideComplex> roots) {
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

    std::vector<WideComplex> terms(radix);
    for (std::size_t low = 0; low < part; ++low) {
        for (std::size_t j = 0; j < radix; ++j) {
            terms[j] = bins[j * part + low];
        }
        for (std::size_t k = low; k < n; k += part) {
            bins[k] = terms[0];
            for (std::size_t j = 1; j < radix; ++j) {
                bins[k] = bins[k] + terms[j] * roots[j * k % n * (roots.size() / n)];
            }
        }
    }
}

void transformAxis(std::vector<WideComplex>& values, std::size_t length, std::size_t stride, int sign) {
    std::vector<WideComplex> roots{1, wide::turned(sign / Wide(static_cast<double>(length)))};
    for (std::size_t k = 2; k < length; ++k) {
        roots.push_back(roots[k / 2] * roots[k - k / 2]);
    }
    roots.resize(length);

    std::vector<WideComplex> bins(length);
    for (std::size_t line = 0; line < values.size() / length; ++line) {
        WideComplex* const first = &values[line / stride * stride * length + line % stride];
        transformLine(first, stride, bins, roots);
        for (std::size_t k = 0; k < length; ++k) {
            first[k * stride] = bins[k];
        }
    }
}

Wide widened(long double value) {
    const auto high = static_cast<double>(value);
    return Wide::sum(high, static_cast<double>(value - high));
}

long double narrowed(Wide value) {
    return static_cast<long double>(value.high()) + value.low();
}

} // namespace

void plainTransform(ExactArray& array, const std::vector<bool>& axes, int sign) {
    std::vector<WideComplex> values(array.values.size());
    std::ranges::transform(array.values, values.begin(), [](Exact value) {
        return WideComplex(widened(value.real()), widened(value.imag()));
    });

    std::size_t stride = array.values.size();
    for (std::size_t a = 0; a < axes.size(); ++a) {
        stride /= array.shape[a];
        if (axes[a]) {
            transformAxis(values, array.shape[a], stride, sign);
        }
    }
    std::ranges::transform(values, array.values.begin(), [](const WideComplex& value) {
        return Exact(narrowed(value.re), narrowed(value.im));
    });
}

} // namespace gpuconv::trials
