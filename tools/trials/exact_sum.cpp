#include "trials/exact_sum.hpp"

#include "trials/index_map.hpp"

#include <algorithm>
#include <numeric>

namespace gpuconv::trials {
namespace {

constexpr double mostDirectProducts = 2e6;

/// Along one axis, the indices of a product's two factors and of the result that it adds to.
struct Term {
    std::int64_t a;
    std::int64_t b;
    std::int64_t y;
};

using Terms = std::vector<Term>;

Terms broadcastTerms(std::int64_t a, std::int64_t b, std::int64_t y) {
    Terms terms;
    for (std::int64_t i = 0; i < std::max({a, b, y}); ++i) {
        terms.push_back({i % a, i % b, i % y});
    }
    return terms;
}

Terms convolvedTerms(std::int64_t a, std::int64_t b, std::int64_t y, std::int64_t start) {
    Terms terms;
    for (std::int64_t i = 0; i < y; ++i) {
        for (std::int64_t j = std::max<std::int64_t>(0, i + start - a + 1); j < b && j <= i + start; ++j) {
            terms.push_back({i + start - j, j, i});
        }
    }
    return terms;
}

/// Adds one product for each choice of a term on every axis from `axis` on.
void addProducts(const ExactArray& a, const ExactArray& b, const std::vector<Terms>& terms,
                 const Shape& shape, Sums& y, std::size_t axis = 0, Term outer = {}) {
    for (const Term& term : terms[axis]) {
        const Term at{outer.a * a.shape[axis] + term.a, outer.b * b.shape[axis] + term.b,
                      outer.y * shape[axis] + term.y};
        if (axis + 1 < terms.size()) {
            addProducts(a, b, terms, shape, y, axis + 1, at);
        } else {
            y.add(at.y, a.values[at.a] * b.values[at.b]);
        }
    }
}

ExactArray sumDirectly(const ExactArray& a, const ExactArray& b, const std::vector<bool>& convolved,
                       const Index& start, const Shape& shape) {
    std::vector<Terms> terms(shape.size());
    for (std::size_t d = 0; d < shape.size(); ++d) {
        terms[d] = convolved[d] ? convolvedTerms(a.shape[d], b.shape[d], shape[d], start[d])
                                : broadcastTerms(a.shape[d], b.shape[d], shape[d]);
    }
    ExactArray y(shape);
    Sums sums(y);
    addProducts(a, b, terms, shape, sums);
    return y;
}

std::int64_t nextSmooth(std::int64_t n) {
    while (std::gcd(n, (std::int64_t{1} << 30) * 81 * 25 * 7) != n) {
        ++n;
    }
    return n;
}

ExactArray sumByTransform(const ExactArray& a, const ExactArray& b, const std::vector<bool>& convolved,
                          const Index& start, const Shape& shape, Transform transform) {
    Shape grid = shape;
    std::vector<IndexMap> kept(shape.size());
    long double points = 1;
    for (std::size_t d = 0; d < shape.size(); ++d) {
        const std::int64_t full = convolved[d] ? a.shape[d] + b.shape[d] - 1 : shape[d];
        const std::int64_t first = convolved[d] ? start[d] : 0;
        kept[d] = tabulated(shape[d], [&](std::int64_t i) {
            return first + i >= 0 && first + i < full ? first + i : toZero;
        });
        if (convolved[d]) {
            const std::int64_t unaliased = std::min(full, std::max(first + shape[d], full - first));
            grid[d] = nextSmooth(std::max({a.shape[d], b.shape[d], unaliased}));
            points *= static_cast<long double>(grid[d]);
        }
    }

    const auto spectrumOf = [&](const ExactArray& array) {
        ExactArray padded(tabulated(std::ssize(grid),
                                    [&](std::int64_t d) { return convolved[d] ? grid[d] : array.shape[d]; }));
        forEachIndex(array.shape, [&](const Index& i) { padded[i] = array[i]; });
        transform(padded, convolved, -1);
        return padded;
    };
    ExactArray product =
        sumDirectly(spectrumOf(a), spectrumOf(b), std::vector<bool>(shape.size(), false), start, grid);
    transform(product, convolved, +1);

    ExactArray y = gathered(product, kept);
    for (Exact& value : y.values) {
        value /= points;
    }
    return y;
}

} // namespace

ExactArray exactSum(const ExactArray& a, const ExactArray& b, const std::vector<bool>& convolved,
                    const Index& start, const Shape& shape, Transform transform) {
    double products = 1;
    for (std::size_t d = 0; d < shape.size(); ++d) {
        products *= static_cast<double>(convolved[d] ? shape[d] * std::min(a.shape[d], b.shape[d])
                                                     : std::max(a.shape[d], b.shape[d]));
    }
    return products <= mostDirectProducts ? sumDirectly(a, b, convolved, start, shape)
                                          : sumByTransform(a, b, convolved, start, shape, transform);
}

} // namespace gpuconv::trials
