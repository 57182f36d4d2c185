#pragma once

#include <memory>

/// Makes process exit safe. A Vulkan driver shuts down in an exit handler of its own, which runs before the
/// destructors of globals that were constructed before the driver started. So gpuconv adds a handler that
/// runs earlier still, and waits for the work on the devices that gpuconv has opened. From then on, their
/// objects are not destroyed but left to the operating system.
namespace gpuconv::backend::vulkan {

class SubmittingQueue;

/// Registers a queue to be waited for at exit. It is called for each queue of a device that gpuconv has
/// opened itself.
void waitAtExit(const std::shared_ptr<SubmittingQueue>& queue);

/// Makes a forked child that exits end just before the driver's exit handler would run, with its exit status
/// kept and its C streams flushed. This is for drivers whose handler crashes or hangs in a child, as NVIDIA's
/// does. It has an effect only with glibc.
void skipDriverAtChildExit();

/// Whether the handler of `waitAtExit` has run.
bool isExiting();

} // namespace gpuconv::backend::vulkan
