#include "direct_sum.hpp"

#include "parallel.hpp"
#include "random.hpp"
#include "tensor.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace gpuconv::bench {

namespace {

using Exact = std::complex<long double>;

/// One output element, summed an axis at a time, which keeps each chain of roundings short.
class DirectSum {
public:
    DirectSum(const Row& row, std::int64_t outputIndex)
        : row_(row), taps_(row.taps()), origin_(row.origin()), place_(row.grid.size()) {
        for (std::size_t axis = place_.size(); axis-- > 0;) {
            place_[axis] = outputIndex % row.grid[axis];
            outputIndex /= row.grid[axis];
        }
        item_ = outputIndex;
    }

    Exact value() const {
        if (row_.form != Form::Tensor) {
            return sumFrom(0, item_ % row_.inputItems(), item_ % row_.kernelItems());
        }
        Exact sum = 0;
        for (int channel = 0; channel < row_.channels(); ++channel) {
            sum += sumFrom(0, channel, tensorEntry(item_, channel));
        }
        return sum;
    }

private:
    /// y[i] = sum_m x[m] * h[j], where j = i + origin - m: modulo n in a circular row, and else a tap.
    Exact sumFrom(std::size_t axis, std::int64_t inputIndex, std::int64_t kernelIndex) const {
        const std::int64_t n = row_.grid[axis];
        const bool innermost = axis + 1 == place_.size();
        const std::int64_t underFirstTap = place_[axis] + origin_[axis];
        const std::int64_t first =
            row_.isCircular() ? 0 : std::max<std::int64_t>(0, underFirstTap - taps_[axis] + 1);
        const std::int64_t end = row_.isCircular() ? n : std::min(n, underFirstTap + 1);

        Exact sum = 0;
        for (std::int64_t m = first; m < end; ++m) {
            const std::int64_t j = underFirstTap - m + (m > underFirstTap ? n : 0);
            const std::int64_t sample = inputIndex * n + m;
            const std::int64_t tap = kernelIndex * taps_[axis] + j;
            sum += innermost ? product(sample, tap) : sumFrom(axis + 1, sample, tap);
        }
        return sum;
    }

    Exact product(std::int64_t sample, std::int64_t tap) const {
        const auto x = [&](std::int64_t i) -> long double {
            return randomScalar(Operand::Input, i, row_.isDouble());
        };
        const auto h = [&](std::int64_t i) -> long double {
            return randomScalar(Operand::Kernel, i, row_.isDouble());
        };
        if (row_.isComplex()) {
            return Exact(x(2 * sample), x(2 * sample + 1)) * Exact(h(2 * tap), h(2 * tap + 1));
        }
        return x(sample) * h(tap);
    }

    const Row& row_;
    Shape taps_;
    Shape origin_;
    Shape place_;
    std::int64_t item_ = 0;
};

} // namespace

double errorAgainstDirectSums(const Row& row, const OutputReader& output) {
    constexpr std::int64_t termBudget = 1 << 24;
    const std::int64_t terms = row.channels() * std::min(volume(row.grid), volume(row.taps()));
    std::vector<std::int64_t> places(std::clamp<std::int64_t>(termBudget / terms, 32, 4096));
    std::mt19937_64 random(row.id);
    std::ranges::generate(places, [&] { return static_cast<std::int64_t>(random() % row.outputSize()); });

    std::vector<Exact> sums(places.size());
    parallelFor(places.size(), coreCount(),
                [&](std::size_t i) { sums[i] = DirectSum(row, places[i]).value(); });

    long double errorEnergy = 0;
    long double energy = 0;
    for (std::size_t i = 0; i < places.size(); ++i) {
        errorEnergy += std::norm(Exact(output(places[i])) - sums[i]);
        energy += std::norm(sums[i]);
    }
    return static_cast<double>(std::sqrt(errorEnergy / energy));
}

} // namespace gpuconv::bench
