#pragma once

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::bench {

/// One step of a non-linear Schroedinger equation on `batch` fields of n x n points: dispersion in the
/// spectrum, and the Kerr effect on store.
inline ConvolutionSpec splitStep(std::int64_t batch, std::int64_t n) {
    return ConvolutionSpec(Type::ComplexFloat32, {batch, n, n})
        .axes({1, 2})
        .mode(Mode::Circular)
        .onSpectrum([](const Bin& b) {
            return b.value() * polar(1, -4 * (norm(b.frequency(1)) + norm(b.frequency(2))));
        })
        .onStore([](const Sample& s) { return s.value() * polar(1, 0.01 * norm(s.value())); })
        .inPlace();
}

} // namespace gpuconv::bench
