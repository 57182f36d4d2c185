#pragma once

#include <memory>

/// A driver shuts down in an exit handler of its own, before the program's older globals are destroyed. So an
/// earlier handler waits for the work on gpuconv's own devices, and their objects are then left to the
/// system.
namespace gpuconv::backend::vulkan {

class SubmittingQueue;

/// For each queue of a device that gpuconv has opened itself.
void waitAtExit(const std::shared_ptr<SubmittingQueue>& queue);

/// For a driver whose own exit handler crashes or hangs in a forked child, as NVIDIA's does. Such a child
/// then ends just before that handler would run, with its status and with its C streams flushed.
void skipDriverAtChildExit();

/// Whether the handler of `waitAtExit` has run.
bool isExiting();

} // namespace gpuconv::backend::vulkan
