#pragma once

#include "random.hpp"

#include <cstdint>
#include <vector>

/// The benchmark's own kernels. They run on the legacy default stream.
namespace gpuconv::bench {

/// A dense batch in device memory. It has at most 2^31 scalars, and an item has at most three axes.
struct Array {
    void* data;
    bool isDouble;
    bool isComplex;
    std::int64_t items;
    std::vector<std::int64_t> extents;
};

void fillRandom(const Array& array, Operand operand);

/// to[i] = scale * from[(i + shift) modulo the extent of `to`] on each axis, or zero outside `from`. It pads,
/// crops and converts, and is not meant to be timed. No shifts means zeros.
void resample(const Array& from, const Array& to, double scale = 1,
              const std::vector<std::int64_t>& shifts = {});

/// The relative RMS distance of `actual` from the leading corner of each item of `expected`. It waits.
double relativeError(const Array& actual, const Array& expected);

/// product[item][i] = many[item][i] * one[i], for complex arrays, at the speed of memory. `product` may be
/// the data of `many`.
void multiply(const Array& many, const void* one, void* product);

/// product[o][i] = sum_c tensor[entry of o and c][i] * vector[c][i], for complex arrays of 3 and 6 items, at
/// the speed of memory. An item is a multiple of 16 bytes. `product` may be the data of `vector`.
void multiplyByTensor(const Array& vector, const void* tensor, void* product);

/// output[item][i] = sum_j taps[j] * input[item][i + origin - j] on each axis, in double, for real operands
/// that are zero outside. It is not meant to be timed.
void sumDirectly(const Array& input, const Array& taps, const std::vector<std::int64_t>& origin,
                 const Array& output);

/// Copies the leading corner that the items of both arrays have, at the speed of memory. Their types agree,
/// and the rows of the larger are multiples of 16 bytes.
void copyCorner(const Array& from, const Array& to);

/// A kernel with no parameters and no work.
const void* emptyKernelSymbol();

} // namespace gpuconv::bench
