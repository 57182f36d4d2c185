#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>

namespace gpuconv {

/// A real of about 31 digits, as the sum of two doubles. It takes the place of `long double`, which is only a
/// double under MSVC and on Apple silicon, and is slow software on other Arm processors.
class Wide {
public:
    constexpr Wide(double value = 0) : high_(value) {}

    /// Exact (Knuth's two-sum).
    static constexpr Wide sum(double a, double b) {
        Wide total(a + b);
        const double takenFromB = total.high_ - a;
        total.low_ = (a - (total.high_ - takenFromB)) + (b - takenFromB);
        return total;
    }

    /// Exact, although a double holds only 53 of the bits.
    static constexpr Wide ofInteger(std::int64_t n) {
        constexpr std::int64_t lowPlaces = std::int64_t{1} << 32;
        return sum(static_cast<double>(n - n % lowPlaces), static_cast<double>(n % lowPlaces));
    }

    /// The nearest double, and what that leaves out.
    constexpr double high() const { return high_; }
    constexpr double low() const { return low_; }

    constexpr bool operator==(const Wide&) const = default;

    friend constexpr Wide operator-(Wide a) { return ordered(-a.high_, -a.low_); }
    friend constexpr Wide operator-(Wide a, Wide b) { return a + -b; }

    /// Its error is relative to the larger term.
    friend constexpr Wide operator+(Wide a, Wide b) {
        const Wide highs = sum(a.high_, b.high_);
        return ordered(highs.high_, highs.low_ + (a.low_ + b.low_));
    }

    /// Dekker's product. Those of the halves are exact, so a compiler may fuse them with the sums or not.
    friend constexpr Wide operator*(Wide a, Wide b) {
        const double aUpper = upperHalf(a.high_);
        const double bUpper = upperHalf(b.high_);
        const double aLower = a.high_ - aUpper;
        const double bLower = b.high_ - bUpper;
        const Wide most = ordered(aUpper * bUpper, aUpper * bLower + aLower * bUpper);
        return ordered(most.high_, most.low_ + aLower * bLower + (a.high_ * b.low_ + a.low_ * b.high_));
    }

    friend constexpr Wide operator/(Wide a, Wide b) {
        const double first = a.high_ / b.high_;
        return ordered(first, (a - b * first).high_ / b.high_);
    }

private:
    /// As `sum`, in half of the steps, where the second term is the smaller.
    static constexpr Wide ordered(double larger, double smaller) {
        Wide total(larger + smaller);
        total.low_ = smaller - (total.high_ - larger);
        return total;
    }

    /// Rounded to 26 bits, which leaves a rest of at most 26 too.
    static constexpr double upperHalf(double a) {
        return std::bit_cast<double>((std::bit_cast<std::uint64_t>(a) + (1 << 26)) >> 27 << 27);
    }

    double high_;
    double low_ = 0;
};

struct WideComplex {
    constexpr WideComplex(double real = 0) : re(real) {}
    constexpr WideComplex(Wide real, Wide imaginary) : re(real), im(imaginary) {}

    std::complex<double> rounded() const { return {re.high(), im.high()}; }

    friend constexpr WideComplex operator-(const WideComplex& a) { return {-a.re, -a.im}; }
    friend constexpr WideComplex operator+(const WideComplex& a, const WideComplex& b) {
        return {a.re + b.re, a.im + b.im};
    }
    friend constexpr WideComplex operator*(const WideComplex& a, const WideComplex& b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }

    Wide re;
    Wide im;
};

namespace wide {

inline constexpr Wide halfPi = Wide::sum(std::numbers::pi / 2, 6.123233995736766e-17);
inline constexpr Wide logOfTwo = Wide::sum(std::numbers::ln2, 2.3190468138462996e-17);

/// The sum of x^k / (first + step k)!, to the precision of `Wide` for the arguments of the functions below.
inline Wide taylorSeries(Wide x, int first, int step) {
    constexpr int terms = 28;
    static constexpr auto overFactorials = [] {
        std::array<Wide, terms> all{1.0};
        for (int n = 1; n < terms; ++n) {
            all[n] = all[n - 1] / n;
        }
        return all;
    }();

    Wide total;
    for (int n = first + terms - step; n >= first; n -= step) {
        total = total * x + overFactorials[n];
    }
    return total;
}

/// For an angle of at most pi / 4.
inline Wide sine(Wide angle) {
    return angle * taylorSeries(-(angle * angle), 1, 2);
}

inline Wide cosine(Wide angle) {
    return taylorSeries(-(angle * angle), 0, 2);
}

inline Wide exponential(Wide x) {
    const double twos = std::round(x.high() / logOfTwo.high());
    const Wide rest = taylorSeries(x - logOfTwo * twos, 0, 1);
    return Wide::sum(std::ldexp(rest.high(), static_cast<int>(twos)),
                     std::ldexp(rest.low(), static_cast<int>(twos)));
}

/// Less the nearest whole number.
inline Wide fraction(Wide x) {
    const Wide rest = Wide::sum(x.high() - std::round(x.high()), x.low() - std::round(x.low()));
    return rest - std::round(rest.high());
}

/// exp(2 pi i turns).
inline WideComplex turned(Wide turns) {
    const Wide quarters = fraction(turns) * 4;
    const double whole = std::round(quarters.high());
    const Wide angle = (quarters - whole) * halfPi;
    WideComplex point(cosine(angle), sine(angle));
    for (int quarter = static_cast<int>(whole) & 3; quarter > 0; --quarter) {
        point = {-point.im, point.re};
    }
    return point;
}

} // namespace wide
} // namespace gpuconv
