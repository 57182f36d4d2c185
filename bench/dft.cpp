#include "dft.hpp"

#include <numbers>

namespace gpuconv::bench {

namespace {

constexpr std::int64_t fineRoots = 4096;

std::vector<Exact> roots(std::int64_t length, std::int64_t step, std::int64_t end) {
    std::vector<Exact> table;
    for (std::int64_t m = 0; m < end; m += step) {
        table.push_back(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * m / length));
    }
    return table;
}

} // namespace

Dft::Dft(const Shape& grid) {
    for (const std::int64_t length : grid) {
        axes_.push_back({length, roots(length, fineRoots, length), roots(length, 1, fineRoots)});
    }
}

Exact Dft::sumFrom(std::size_t axis, std::int64_t index, const Shape& place, const Samples& samples) const {
    const auto& [length, coarse, fine] = axes_[axis];
    const bool innermost = axis + 1 == axes_.size();

    Exact sum = 0;
    std::int64_t m = 0; // n * place[axis], modulo the length.
    for (std::int64_t n = 0; n < length; ++n) {
        const std::int64_t next = index * length + n;
        const Exact term = innermost ? samples(next) : sumFrom(axis + 1, next, place, samples);
        sum += term * coarse[m / fineRoots] * fine[m % fineRoots];
        m += place[axis] - (m + place[axis] < length ? 0 : length);
    }
    return sum;
}

} // namespace gpuconv::bench
