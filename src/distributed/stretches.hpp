#pragma once

#include "fusion/problem/stretch.hpp"

#include <vector>

namespace gpuconv::distributed {

using fusion::Stretch;

/// Lists the stretches that `forEachStretch` visits. They say which element, and so which rank, has each
/// term. Throws `LimitExceeded` if there are too many for a formula to hold.
std::vector<Stretch> stretchesOf(const fusion::Line& line, Interval terms);

/// Takes the terms of stretches modulo `length`, and splits a stretch where it wraps. With a length of 8,
/// terms -2 to 3 become 6 to 7 and 0 to 3.
std::vector<Stretch> wrapped(const std::vector<Stretch>& stretches, std::int64_t length);

} // namespace gpuconv::distributed
