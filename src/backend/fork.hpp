#pragma once

/// A driver's threads and its connection to the GPU do not survive `fork`. In the child, calls of the driver
/// hang, fail or destroy what the parent still uses, so the back ends make none there.
namespace gpuconv::backend {

/// Starts to watch for forks. Call it once a driver has started in this process; further calls do nothing.
void watchForFork();

/// Whether this process was forked from one with a driver. Destructors then leave the driver's objects alone.
bool hasInheritedDrivers();

/// Throws `InvalidState` if this process was forked from one with a driver.
void refuseInheritedDrivers();

} // namespace gpuconv::backend
