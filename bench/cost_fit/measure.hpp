#pragma once

#include "timing.hpp"

#include <gpuconv/device.hpp>

namespace gpuconv::cost_fit {

/// Times the planner's best few schedules for one row on a device. `row` gives all fields of the results but
/// their seconds and schedules.
std::vector<Timing> measureSchedules(const Device& device, const Timing& row);

} // namespace gpuconv::cost_fit
