#pragma once

#include <memory>

/// A driver shuts down in an exit handler of its own, before the program's older globals are destroyed. So an
/// earlier handler waits for the work on gpuconv's own devices, and their objects are then left to the
/// system.
namespace gpuconv::backend::vulkan {

class SubmittingQueue;

/// For each queue of a device that gpuconv has opened itself.
void waitAtExit(const std::shared_ptr<SubmittingQueue>& queue);

/// Whether that handler has run.
bool isExiting();

} // namespace gpuconv::backend::vulkan
