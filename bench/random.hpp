#pragma once

#include "host_device.hpp"

#include <cstdint>

namespace gpuconv::bench {

enum class Operand : std::uint64_t { Input = 1, Kernel = 2, Gate = 3 };

/// Scalar number `index` of an operand: uniform in [-1, 1), with so many binary digits. It is a
/// pure function (SplitMix64), so host and device agree on the data without copying it.
GPUCONV_HOST_DEVICE inline double randomScalar(Operand operand, std::uint64_t index, int digits) {
    std::uint64_t bits = (index + (static_cast<std::uint64_t>(operand) << 48)) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    bits ^= bits >> 31;

    const auto steps = static_cast<double>(std::int64_t{1} << (digits - 1));
    return static_cast<double>(static_cast<std::int64_t>(bits >> (64 - digits))) / steps - 1;
}

} // namespace gpuconv::bench
