#pragma once

#include "fusion/problem/stretch.hpp"

#include <vector>

namespace gpuconv::distributed {

using fusion::Stretch;

/// Lists what `forEachStretch` visits, which tells the rank that has each term. Throws `LimitExceeded` if a
/// formula could not hold so many.
std::vector<Stretch> stretchesOf(const fusion::Line& line, Interval terms);

/// The same terms modulo a length.
std::vector<Stretch> wrapped(const std::vector<Stretch>& stretches, std::int64_t length);

} // namespace gpuconv::distributed
