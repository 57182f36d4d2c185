#pragma once

#include <gpuconv/types.hpp>

#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

namespace gpuconv::bench {

using Exact = std::complex<long double>;

/// Single bins of a forward transform, by its defining sum in long double.
class Dft {
public:
    /// Gives the sample at a row-major index of the grid.
    using Samples = std::function<Exact(std::int64_t index)>;

    explicit Dft(const Shape& grid);

    Exact bin(const Shape& place, const Samples& samples) const { return sumFrom(0, 0, place, samples); }

private:
    /// exp(-2 pi i m / length) is the product of an entry of each table, which keeps both short.
    struct Axis {
        std::int64_t length;
        std::vector<Exact> coarse;
        std::vector<Exact> fine;
    };

    Exact sumFrom(std::size_t axis, std::int64_t index, const Shape& place, const Samples& samples) const;

    std::vector<Axis> axes_;
};

} // namespace gpuconv::bench
