#pragma once

#include "spec/checked_spec.hpp"

namespace gpuconv::distributed {

/// What ranks must agree on, with a line for each thing. Layouts are a rank's own affair.
std::string summaryOf(const CheckedSpec& spec, std::optional<int> pieces);

/// Throws `InvalidArgument` with the first lines that differ.
void requireSameSummary(const std::string& own, const std::string& ofFirstRank);

} // namespace gpuconv::distributed
