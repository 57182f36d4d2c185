#pragma once

#include "rig.hpp"
#include "rows.hpp"

#include <gpuconv/convolution.hpp>

#include <optional>
#include <span>
#include <variant>

/// Plans are made for a group of rows at a time, on many threads and never during a measurement.
namespace gpuconv::bench {

using Plan = std::variant<Convolution, Fft>;

Plan makePlan(const Row& row, const Device& device);

/// The first rows: at least one, and as many as can keep their plans in the device's memory together. `rig`
/// may be null.
std::span<const Row> firstGroup(std::span<const Row> rows, const Device& device, const Rig* rig);

/// Makes the rig's plans, and gpuconv's if `ownToo`. It gives one entry for each row, which is empty if the
/// row is yet to be planned.
std::vector<std::optional<Plan>> planAhead(std::span<const Row> group, const Device& device, Rig* rig,
                                           bool ownToo, unsigned threads);

} // namespace gpuconv::bench
