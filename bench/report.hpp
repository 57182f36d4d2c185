#pragma once

#include "measure.hpp"
#include "suites.hpp"

#include <span>
#include <string>

/// Results as text. Every line ends in a newline.
namespace gpuconv::bench {

std::string tableHeader(Suite suite);

/// The row's line, and one more for each failure and each peer with variants.
std::string tableLines(const Result& result);

/// The geometric means, and the devices. `rig` may be null.
std::string tableFooter(Suite suite, std::span<const Result> results, const Device& device, const Rig* rig);

} // namespace gpuconv::bench
