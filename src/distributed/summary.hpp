#pragma once

#include "spec/checked_spec.hpp"

namespace gpuconv::distributed {

/// Describes what the ranks must agree on, with a line of text for each thing. It leaves out strides, which
/// may differ between ranks.
std::string summaryOf(const CheckedSpec& spec, std::optional<int> pieces);

/// Throws `InvalidArgument` if two summaries differ, and quotes the first line that does from each.
void requireSameSummary(const std::string& own, const std::string& ofFirstRank);

} // namespace gpuconv::distributed
