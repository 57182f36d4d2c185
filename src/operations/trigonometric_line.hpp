#pragma once

#include <gpuconv/fft.hpp>

#include <functional>

namespace gpuconv {

/// A cosine or sine transform along one axis, as a Fourier transform between two maps: `load` makes its input
/// from the line's samples, and `store` makes the line's results from its output. Neither transform is scaled
/// by its length.
struct TrigonometricLine {
    /// These read a sample of the line, and write a result. Outside the line, `Get` gives 0 and `Put` does
    /// nothing.
    using Get = std::function<Expr(const Expr& index)>;
    using Put = std::function<void(const Expr& index, const Expr& value)>;

    // The Fourier transform: its length is `grid`, and its `samples` are padded with zeros to that.
    std::int64_t samples = 0;
    std::int64_t grid = 0;
    bool isReal = true;
    bool isInverse = false;

    /// Gives the Fourier transform's input at an index, from the samples that it reads with `get`.
    std::function<Expr(const Expr& index, const Get& get)> load;

    /// Takes the Fourier transform's output at an index, and writes the results that follow from it with
    /// `put`.
    std::function<void(const Expr& index, const Expr& value, const Put& put)> store;
};

/// The forward transform into a basis. `isOrthonormal` adds the weights at the ends that make it orthogonal;
/// the overall scale is left to the caller.
TrigonometricLine lineOf(Basis basis, std::int64_t length, bool isOrthonormal);

} // namespace gpuconv
