#pragma once

#include "fft/complex.hpp"

#include <compare>
#include <string>
#include <vector>

namespace gpuconv::fft {

/// A transform of `radix` samples within one thread: bin k is the sum of x[n] exp(-2 pi i n f(k) / radix).
///
/// The first butterfly of a real signal keeps one of each pair of conjugate bins. That halves the data, and
/// every later butterfly is a plain complex one, on any axis and in any pass.
struct Butterfly {
    enum class Kind {
        Complex, ///< f(k) = k.
        Real,    ///< Real samples, and f(k) = k up to radix / 2.
        Folded,  ///< Real samples, an even radix, and f(k) = 2k + 1/2. No bin is its own mirror, so exactly
                 ///< half are kept. On this grid a product of spectra is a negacyclic convolution.
    };

    int radix = 1;
    Kind kind = Kind::Complex;

    constexpr int bins() const {
        return kind == Kind::Complex ? radix : kind == Kind::Real ? radix / 2 + 1 : radix / 2;
    }

    /// `inverse` after `forward` multiplies by this.
    constexpr double gain() const { return kind == Kind::Complex ? radix : radix / 2.0; }

    /// Additions and multiply-adds in either direction, with no zeros known.
    int operations() const;

    /// The real kinds ignore the samples' imaginary parts, and give zero for them.
    std::vector<Complex> forward(const std::vector<Complex>& samples) const;
    std::vector<Complex> inverse(const std::vector<Complex>& spectrum) const;

    auto operator<=>(const Butterfly&) const = default;
};

/// As in "16" or "8 (real)".
std::string describe(const Butterfly& butterfly);

} // namespace gpuconv::fft
