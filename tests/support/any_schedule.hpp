#pragma once

#include <gpuconv/device.hpp>

namespace gpuconv::test {

/// The same device, whose plans take any schedule that measuring might pick. A CPU has no use
/// for relays, but `GPUCONV_TEST_RELAYS` runs their kernels there.
Device withAnySchedule(const Device& device);

/// The same device, whose plans take several passes even where one would do.
Device withSeveralPasses(const Device& device);

/// The same device, as if it had the registers and the speed of a named target.
Device withRegistersOf(const Device& device, std::string_view target);

bool canRelay(const Device& device);

} // namespace gpuconv::test
