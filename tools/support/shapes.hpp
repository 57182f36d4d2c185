#pragma once

#include <gpuconv/types.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuconv::cli {

/// The product of non-negative extents. It saturates, so that a damaged header cannot wrap it to a small
/// size.
std::int64_t productOf(const Shape& extents);

/// Those of a dense row-major array, in elements.
Strides denseStridesOf(const Shape& shape);

inline std::int64_t divideRoundingUp(std::int64_t dividend, std::int64_t divisor) {
    return dividend / divisor + (dividend % divisor > 0 ? 1 : 0);
}

/// "480 x 640 x 3"
std::string formatShape(const Shape& shape);

/// Reads "480x640x3" or "480,640,3".
Shape parseShape(std::string_view text);

/// Reads "1,2" or "-1".
std::vector<int> parseAxes(std::string_view text);

} // namespace gpuconv::cli
