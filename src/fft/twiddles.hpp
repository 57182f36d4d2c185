#pragma once

#include "fft/butterfly.hpp"

#include <complex>
#include <map>
#include <vector>

namespace gpuconv::fft {

/// The twiddles of a plan, and the code that reads them.
///
/// After a butterfly whose samples lie `stride` apart, bin k at offset j < stride is multiplied by
/// exp(-2 pi i f(k) j / (radix * stride)). The table holds those of k = 1, 2, 4, ...; the others are
/// products.
class TwiddleTable {
public:
    /// One twiddle for each bin. `buffer` is this table in the kernel that `offset` belongs to.
    std::vector<Complex> twiddles(int buffer, const Butterfly& butterfly, std::int64_t stride,
                                  ir::Value offset);

    /// exp(-2 pi i k / n), for k < n.
    Complex root(int buffer, ir::Value k, std::int64_t n) { return root(buffer, {1, n, n}, k); }

    /// Adds entries of any meaning, and gives the index of the first.
    std::int64_t append(std::span<const std::complex<double>> entries);

    /// The rows that a butterfly reads.
    static int rowsFor(const Butterfly& butterfly);

    /// Whether rows for this stride are too long to store, and are made from two short ones.
    static bool isSplit(std::int64_t stride);

    const std::vector<std::complex<double>>& entries() const { return entries_; }

private:
    /// The entries exp(-2 pi i step j / period) - bias, for j < length.
    struct Row {
        std::int64_t step;
        std::int64_t period;
        std::int64_t length;
        int bias = 0;

        auto operator<=>(const Row&) const = default;
    };

    Complex read(int buffer, const Row& row, ir::Value index);
    Complex root(int buffer, const Row& row, ir::Value index);

    std::map<Row, std::int64_t> starts_;
    std::vector<std::complex<double>> entries_;
};

} // namespace gpuconv::fft
