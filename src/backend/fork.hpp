#pragma once

/// A driver's threads and its connection to the GPU do not survive `fork`. In the child its calls hang, fail
/// or destroy what the parent still uses, so the back ends make none there.
namespace gpuconv::backend {

/// Called once a driver has started in this process.
void watchForFork();

/// Whether this process was forked from one with a driver. Destructors then leave the driver's objects alone.
bool hasInheritedDrivers();

/// Throws `InvalidState` in such a process.
void refuseInheritedDrivers();

} // namespace gpuconv::backend
