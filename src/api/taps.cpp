#include <gpuconv/taps.hpp>

#include "support/fail.hpp"
#include "support/wide.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace gpuconv::taps {
namespace {

constexpr std::int64_t mostTaps = 1 << 24;
constexpr int highestOrder = 32;

void checkCount(double count) {
    if (count > mostTaps) {
        fail(ErrorCode::LimitExceeded, "the filter would have {} taps; the limit is {}", count, mostTaps);
    }
}

void checkOrder(int order, int least) {
    if (order < least || order > highestOrder) {
        fail(invalid, "the order of the derivative is {}; it must be from {} to {}", order, least,
             highestOrder);
    }
}

/// The derivative of this order of exp(-x^2 / (2 sigma^2)), over that function itself. It follows the
/// recurrence of Hermite's polynomials.
double derivativeOverGaussian(double x, double sigma, int order) {
    double before = 0;
    double factor = 1;
    for (int n = 0; n < order; ++n) {
        before = std::exchange(factor, -(x * factor + n * before) / sigma / sigma);
    }
    return factor;
}

} // namespace

template <class Real>
std::vector<Real> gaussian(double sigma, int order, std::optional<std::int64_t> radius) {
    if (!(sigma > 0) || std::isinf(sigma)) {
        fail(invalid, "the Gaussian's sigma is {}; it must be a positive number", sigma);
    }
    if (radius.value_or(0) < 0) {
        fail(invalid, "the Gaussian's radius is {}; it must be 0 or more", radius.value_or(0));
    }
    checkOrder(order, 0);
    const double reach = radius ? static_cast<double>(*radius) : std::floor(4 * sigma + 0.5);
    checkCount(2 * reach + 1);
    std::vector<double> bell(static_cast<std::size_t>(2 * reach + 1));
    for (std::size_t j = 0; j < bell.size(); ++j) {
        bell[j] = std::exp(-0.5 * std::pow((static_cast<double>(j) - reach) / sigma, 2));
    }
    const double sum = std::accumulate(bell.begin(), bell.end(), Wide()).high();
    std::vector<Real> taps(bell.size());
    for (std::size_t j = 0; j < bell.size(); ++j) {
        taps[j] = static_cast<Real>(bell[j] / sum *
                                    derivativeOverGaussian(static_cast<double>(j) - reach, sigma, order));
    }
    return taps;
}

template <class Real>
std::vector<Real> box(std::int64_t size) {
    if (size < 1) {
        fail(invalid, "the box has size {}; it must be 1 or more", size);
    }
    checkCount(static_cast<double>(size));
    return std::vector<Real>(size, static_cast<Real>(1 / static_cast<double>(size)));
}

/// The weight of a sample is the derivative at 0 of its Lagrange polynomial.
template <class Real>
std::vector<Real> derivative(int order, int accuracy) {
    checkOrder(order, 1);
    if (accuracy < 2 || accuracy > highestOrder || accuracy % 2 != 0) {
        fail(invalid, "the accuracy of the derivative is {}; it must be even, and from 2 to {}", accuracy,
             highestOrder);
    }
    const int radius = (order + 1) / 2 - 1 + accuracy / 2;
    std::vector<Real> taps;
    for (int own = radius; own >= -radius; --own) {
        std::vector<Wide> derivatives(order + 1);
        derivatives[0] = 1;
        Wide divisor = 1;
        for (int other = -radius; other <= radius; ++other) {
            for (int n = order; n >= 0 && other != own; --n) {
                derivatives[n] = (n > 0 ? n * derivatives[n - 1] : Wide()) - other * derivatives[n];
            }
            divisor = divisor * (other != own ? own - other : 1);
        }
        taps.push_back(static_cast<Real>((derivatives[order] / divisor).high()));
    }
    return taps;
}

template std::vector<float> gaussian(double, int, std::optional<std::int64_t>);
template std::vector<double> gaussian(double, int, std::optional<std::int64_t>);
template std::vector<float> box(std::int64_t);
template std::vector<double> box(std::int64_t);
template std::vector<float> derivative(int, int);
template std::vector<double> derivative(int, int);

} // namespace gpuconv::taps
