#include "trials/estimate.hpp"

#include <algorithm>

namespace gpuconv::trials {
namespace {

/// The share of the accuracy bound that one function may take: about two units in the last place.
constexpr long double rounding = 0.2;

/// The larger bound, for the product of two errors.
constexpr long double floatBound = 1e-6;

long double magnitudeOf(Exact value) {
    return std::sqrt(std::norm(value));
}

Estimate rounded(Exact value, long double inherited, bool isComplex) {
    return {value, inherited + rounding * magnitudeOf(value), isComplex};
}

} // namespace

Estimate operator+(const Estimate& a, const Estimate& b) {
    return rounded(a.value + b.value, a.doubt + b.doubt, a.isComplex || b.isComplex);
}

Estimate operator-(const Estimate& a, const Estimate& b) {
    return rounded(a.value - b.value, a.doubt + b.doubt, a.isComplex || b.isComplex);
}

Estimate operator*(const Estimate& a, const Estimate& b) {
    return rounded(a.value * b.value,
                   a.doubt * magnitudeOf(b.value) + b.doubt * (magnitudeOf(a.value) + a.doubt * floatBound),
                   a.isComplex || b.isComplex);
}

Estimate operator/(const Estimate& a, const Estimate& b) {
    return a * Estimate(1.0L / b.value, b.doubt / std::norm(b.value), b.isComplex);
}

Estimate real(const Estimate& a) {
    return {a.value.real(), a.doubt, false};
}

Estimate imag(const Estimate& a) {
    return {a.value.imag(), a.doubt, false};
}

Estimate conj(const Estimate& a) {
    return {std::conj(a.value), a.doubt, a.isComplex};
}

Estimate abs(const Estimate& a) {
    return rounded(magnitudeOf(a.value), a.doubt, false);
}

Estimate norm(const Estimate& a) {
    return real(a * conj(a));
}

Estimate sqrt(const Estimate& a) {
    const Exact root = std::sqrt(a.value);
    return rounded(root, a.doubt / (2 * magnitudeOf(root)), a.isComplex);
}

Estimate log(const Estimate& a) {
    return rounded(std::log(a.value), a.doubt / magnitudeOf(a.value), a.isComplex);
}

Estimate complex(const Estimate& re, const Estimate& im) {
    return {{re.value.real(), im.value.real()}, std::hypot(re.doubt, im.doubt), true};
}

Estimate max(const Estimate& a, const Estimate& b) {
    return {std::max(a.value.real(), b.value.real()), std::max(a.doubt, b.doubt), false};
}

Estimate sin(const Estimate& a) {
    return rounded(std::sin(a.value.real()), a.doubt, false);
}

Estimate polar(const Estimate& magnitude, const Estimate& phase) {
    return magnitude * rounded(std::polar(1.0L, phase.value.real()), phase.doubt, true);
}

Field::Field(const ExactArray& array, long double doubt, bool complex) : shape(array.shape) {
    values.reserve(array.values.size());
    for (const Exact& value : array.values) {
        values.push_back(doubt == 0 ? Estimate(value, 0, complex) : rounded(value, doubt, complex));
    }
}

const Estimate& Field::operator[](const Index& index) const {
    std::int64_t offset = 0;
    for (std::size_t a = 0; a < shape.size(); ++a) {
        offset = offset * shape[a] + (shape[a] == 1 ? 0 : index[index.size() - shape.size() + a]);
    }
    return values[offset];
}

bool Field::isComplex() const {
    return std::ranges::any_of(values, &Estimate::isComplex);
}

ExactArray Field::exact() const {
    ExactArray array(shape);
    std::ranges::transform(values, array.values.begin(), &Estimate::value);
    return array;
}

long double Field::rms() const {
    return std::sqrt(exact().meanSquare());
}

long double Field::rmsDoubt() const {
    long double squares = 0;
    for (const Estimate& value : values) {
        squares += value.doubt * value.doubt;
    }
    return std::sqrt(squares / static_cast<long double>(values.size()));
}

long double Field::relativeDoubt() const {
    const long double doubt = rmsDoubt();
    return doubt == 0 ? 0 : doubt / rms();
}

long double inverseDoubt(const Field& bins, const Shape& lengths) {
    long double points = 1;
    for (const std::int64_t length : lengths) {
        points *= static_cast<long double>(std::max<std::int64_t>(length, 1));
    }
    return std::hypot(bins.rms(), bins.rmsDoubt()) / std::sqrt(points);
}

} // namespace gpuconv::trials
