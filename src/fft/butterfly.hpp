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
    /// Whether the samples are real, and the frequency f(k) of bin k.
    enum class Kind {
        Complex, ///< f(k) = k.
        Real,    ///< Real samples, and f(k) = k. Only the bins up to radix / 2 are kept.
        /// Real samples, an even radix, and f(k) = 2k + 1/2. No bin is its own conjugate, so exactly half are
        /// kept. At these frequencies a product of spectra is a negacyclic convolution.
        Negacyclic,
    };

    int radix = 1;
    Kind kind = Kind::Complex;

    /// How many complex bins the butterfly keeps.
    constexpr int bins() const {
        return kind == Kind::Complex ? radix : kind == Kind::Real ? radix / 2 + 1 : radix / 2;
    }

    /// The factor by which `forward` and then `inverse` multiply the samples. Neither is normalised.
    constexpr double gain() const { return kind == Kind::Complex ? radix : radix / 2.0; }

    /// The number of additions and multiply-adds in either direction, when no input is known to be zero.
    int operations() const;

    /// These build the butterfly's instructions, from `radix` samples to `bins()` bins and back. For the real
    /// kinds, `forward` ignores the samples' imaginary parts, and `inverse` gives zeros for them.
    std::vector<Complex> forward(const std::vector<Complex>& samples) const;
    std::vector<Complex> inverse(const std::vector<Complex>& spectrum) const;

    auto operator<=>(const Butterfly&) const = default;
};

/// A butterfly's radix and kind as text, such as "16" or "8 (real)".
std::string describe(const Butterfly& butterfly);

} // namespace gpuconv::fft
