#pragma once

#include <gpuconv/fft.hpp>

#include <functional>

namespace gpuconv {

/// A transform into cosines or sines along one axis, as a Fourier transform between two maps. Neither has a
/// scale.
struct TrigonometricLine {
    /// These take an element of the line. Outside it, the first gives 0 and the second does nothing.
    using Get = std::function<Expr(const Expr& index)>;
    using Put = std::function<void(const Expr& index, const Expr& value)>;

    // The Fourier transform.
    std::int64_t samples = 0;
    std::int64_t grid = 0;
    bool isReal = true;
    bool isInverse = false;

    /// Gives the Fourier transform's input at an index, and takes its output at one.
    std::function<Expr(const Expr& index, const Get& get)> load;
    std::function<void(const Expr& index, const Expr& value, const Put& put)> store;
};

TrigonometricLine lineOf(Basis basis, std::int64_t length, bool isOrthonormal);

} // namespace gpuconv
