#pragma once

#include <cstdint>
#include <vector>

namespace gpuconv::fft {

/// In ascending order, with repeats.
std::vector<std::int64_t> primeFactors(std::int64_t n);

/// Whether no prime factor of n exceeds `largestPrime`.
bool isSmooth(std::int64_t n, int largestPrime);

/// In ascending order, 1 and n included.
std::vector<std::int64_t> divisors(std::int64_t n);

/// The numbers from `low` to `high` with no prime factor above `largestPrime`, in ascending order.
std::vector<std::int64_t> smoothNumbers(std::int64_t low, std::int64_t high, int largestPrime);

/// The first number from n on with no prime factor above 7.
std::int64_t smoothLength(std::int64_t n);

/// The ways to write n as a product of `count` factors from 2 to `largest`, each in descending order.
std::vector<std::vector<int>> factorings(std::int64_t n, int count, int largest);

} // namespace gpuconv::fft
