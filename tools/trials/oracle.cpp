#include "trials/oracle.hpp"

#include <algorithm>
#include <numeric>

namespace gpuconv::trials {
namespace {

constexpr double mostDirectProducts = 2e6;

/// An axis of extent 1 broadcasts.
std::size_t offsetOf(const Shape& shape, const Index& index) {
    std::int64_t offset = 0;
    for (std::size_t a = 0; a < shape.size(); ++a) {
        offset = offset * shape[a] + (shape[a] == 1 ? 0 : index[a]);
    }
    return offset;
}

/// `along` on the convolved axes, and `across` on the rest.
Shape mix(const std::vector<bool>& convolved, const Shape& along, const Shape& across) {
    Shape shape(along.size());
    for (std::size_t a = 0; a < shape.size(); ++a) {
        shape[a] = convolved[a] ? along[a] : across[a];
    }
    return shape;
}

void sumDirectly(const ExactArray& x, const ExactArray& h, const std::vector<bool>& convolved,
                 ExactArray& y) {
    const Shape ones(y.shape.size(), 1);
    std::vector<std::pair<std::size_t, std::size_t>> taps; // Offsets in the kernel and in the result.
    forEachIndex(mix(convolved, h.shape, ones),
                 [&](const Index& j) { taps.emplace_back(offsetOf(h.shape, j), offsetOf(y.shape, j)); });

    const Index zeros(y.shape.size(), 0);
    forEachIndex(mix(convolved, x.shape, y.shape), [&](const Index& i) {
        const Exact sample = x.values[offsetOf(x.shape, i)];
        const Exact* kernel = &h.values[offsetOf(h.shape, mix(convolved, zeros, i))];
        Exact* result = &y.values[offsetOf(y.shape, i)];
        for (const auto& [inKernel, inResult] : taps) {
            result[inResult] += kernel[inKernel] * sample;
        }
    });
}

std::int64_t nextSmooth(std::int64_t n) {
    while (std::gcd(n, (std::int64_t{1} << 30) * 81 * 25 * 7) != n) {
        ++n;
    }
    return n;
}

void sumByTransform(const ExactArray& x, const ExactArray& h, const std::vector<bool>& convolved,
                    ExactArray& y, Transform transform) {
    Shape grid(y.shape.size());
    std::ranges::transform(y.shape, grid.begin(), nextSmooth);
    const auto spectrumOf = [&](const ExactArray& array) {
        ExactArray padded(mix(convolved, grid, array.shape));
        auto value = array.values.begin();
        forEachIndex(array.shape,
                     [&](const Index& i) { padded.values[offsetOf(padded.shape, i)] = *value++; });
        transform(padded, convolved, -1);
        return padded;
    };

    const ExactArray a = spectrumOf(x);
    const ExactArray b = spectrumOf(h);
    ExactArray product(mix(convolved, grid, y.shape));
    auto bin = product.values.begin();
    forEachIndex(product.shape, [&](const Index& k) {
        *bin++ = a.values[offsetOf(a.shape, k)] * b.values[offsetOf(b.shape, k)];
    });
    transform(product, convolved, +1);

    const auto points = static_cast<long double>(elementsOf(mix(convolved, grid, Shape(grid.size(), 1))));
    auto value = y.values.begin();
    forEachIndex(y.shape,
                 [&](const Index& i) { *value++ = product.values[offsetOf(product.shape, i)] / points; });
}

ExactArray fullResult(const ExactArray& x, const ExactArray& h, const std::vector<bool>& convolved,
                      Transform transform) {
    Shape shape;
    double products = 1;
    for (std::size_t a = 0; a < convolved.size(); ++a) {
        shape.push_back(convolved[a] ? x.shape[a] + h.shape[a] - 1 : std::max(x.shape[a], h.shape[a]));
        products *= static_cast<double>(convolved[a] ? x.shape[a] * h.shape[a] : shape[a]);
    }
    ExactArray y(shape);
    products <= mostDirectProducts ? sumDirectly(x, h, convolved, y)
                                   : sumByTransform(x, h, convolved, y, transform);
    return y;
}

} // namespace

std::int64_t elementsOf(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

void forEachIndex(const Shape& shape, const std::function<void(const Index&)>& visit) {
    Index index(shape.size());
    for (std::int64_t left = elementsOf(shape); left > 0; --left) {
        visit(index);
        for (auto a = std::ssize(shape) - 1; a >= 0 && ++index[a] == shape[a]; --a) {
            index[a] = 0;
        }
    }
}

Expected expectedResult(const ExactArray& input, const ExactArray& kernel, const std::vector<bool>& convolved,
                        Mode mode, Transform transform) {
    const ExactArray full = fullResult(input, kernel, convolved, transform);

    Shape shape = full.shape;
    Index start(shape.size());
    for (std::size_t a = 0; a < shape.size(); ++a) {
        const std::int64_t n = input.shape[a];
        const std::int64_t k = kernel.shape[a];
        if (convolved[a] && mode != Mode::Full) {
            shape[a] = mode == Mode::Valid ? std::abs(n - k) + 1 : n;
            start[a] = mode == Mode::Valid ? std::min(n, k) - 1 : mode == Mode::Same ? (k - 1) / 2 : 0;
        }
    }

    // Every mode but the circular one is a window of the full result; that one wraps it.
    Expected expected{ExactArray(shape), 0};
    auto value = full.values.begin();
    Index kept(shape.size());
    forEachIndex(full.shape, [&](const Index& i) {
        bool inside = true;
        for (std::size_t a = 0; a < shape.size(); ++a) {
            kept[a] = mode == Mode::Circular ? i[a] % shape[a] : i[a] - start[a];
            inside = inside && kept[a] >= 0 && kept[a] < shape[a];
        }
        if (inside) {
            expected.output.values[offsetOf(shape, kept)] += *value;
        }
        expected.rms += std::norm(*value++);
    });
    expected.rms = std::sqrt(
        expected.rms / static_cast<long double>(elementsOf(mode == Mode::Circular ? shape : full.shape)));
    return expected;
}

} // namespace gpuconv::trials
