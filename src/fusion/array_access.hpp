#pragma once

#include "fft/complex.hpp"
#include "fusion/site.hpp"

namespace gpuconv::fusion {

constexpr ir::Scalar scalarOf(Type type) {
    return isDouble(type) ? ir::Scalar::Float64 : ir::Scalar::Float32;
}

/// Reads and writes an array through its index maps, converting from and to the pass's precision.
class ArrayAccess {
public:
    /// `buffer` is the array in the kernel under construction.
    ArrayAccess(const Pass& pass, const ArrayView& view, int buffer)
        : pass_(pass), view_(view), buffer_(buffer) {}

    /// Value k of a butterfly.
    fft::Complex load(const Site& site, int k) const;
    void store(const Site& site, int k, const fft::Complex& value) const;

    /// Asks for the cache lines of a butterfly of the first stage, in an affine view. Consecutive threads'
    /// values share lines, so each takes only some.
    void prefetch(const Site& site, ir::Value thread) const;

private:
    struct Location;

    Location locate(const Site& site, int k) const;
    fft::Complex loadElement(ir::Value index, ir::Value exists) const;
    fft::Complex loadWrapped(const Location& location) const;

    const Pass& pass_;
    const ArrayView& view_;
    int buffer_;
};

} // namespace gpuconv::fusion
