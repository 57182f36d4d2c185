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

/// "480 x 640 x 3"
std::string formatShape(const Shape& shape);

/// Reads "480x640x3" or "480,640,3".
Shape parseShape(std::string_view text);

/// Reads "1,2" or "-1".
std::vector<int> parseAxes(std::string_view text);

} // namespace gpuconv::cli
