#pragma once

#include <gpuconv/types.hpp>

#include <complex>
#include <vector>

/// Convolution by its definition, in long double. That may be no wider than a double, so sums and transforms
/// carry more digits along, and round once. It shares none of the library's algorithms.
namespace gpuconv::trials {

using Exact = std::complex<long double>;
using Index = std::vector<std::int64_t>;

/// The remainder from 0 to `period - 1`.
inline std::int64_t modulo(std::int64_t n, std::int64_t period) {
    return (n % period + period) % period;
}

inline std::int64_t elementsOf(const Shape& shape) {
    std::int64_t elements = 1;
    for (const std::int64_t extent : shape) {
        elements *= extent;
    }
    return elements;
}

/// Visits the indices in row-major order.
template <class Visit>
void forEachIndex(const Shape& shape, const Visit& visit) {
    Index index(shape.size());
    for (std::int64_t left = elementsOf(shape); left > 0; --left) {
        visit(static_cast<const Index&>(index));
        for (auto a = std::ssize(shape) - 1; a >= 0 && ++index[a] == shape[a]; --a) {
            index[a] = 0;
        }
    }
}

/// Dense and row-major.
struct ExactArray {
    explicit ExactArray(Shape extents) : shape(std::move(extents)), values(elementsOf(shape)) {}

    Exact& operator[](const Index& index) { return values[offsetOf(index)]; }
    const Exact& operator[](const Index& index) const { return values[offsetOf(index)]; }

    std::int64_t offsetOf(const Index& index) const {
        std::int64_t offset = 0;
        for (std::size_t a = 0; a < shape.size(); ++a) {
            offset = offset * shape[a] + index[a];
        }
        return offset;
    }

    long double meanSquare() const {
        long double squares = 0;
        for (const Exact& value : values) {
            squares += std::norm(value);
        }
        return squares / static_cast<long double>(values.size());
    }

    Shape shape;
    std::vector<Exact> values;
};

/// Adds terms to the elements of an array, and carries each element's rounding error along (Kahan).
class Sums {
public:
    explicit Sums(ExactArray& array) : totals_(array.values), excesses_(totals_.size()) {}

    void add(std::int64_t offset, Exact term) {
        const Exact corrected = term - excesses_[offset];
        const Exact before = totals_[offset];
        totals_[offset] += corrected;
        excesses_[offset] = totals_[offset] - before - corrected;
    }

private:
    std::vector<Exact>& totals_;
    std::vector<Exact> excesses_;
};

/// The unscaled discrete Fourier transform along the marked axes.
using Transform = void (*)(ExactArray& array, const std::vector<bool>& axes, int sign);

} // namespace gpuconv::trials
