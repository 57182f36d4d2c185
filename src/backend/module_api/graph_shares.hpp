#pragma once

#include "backend/module_api/context.hpp"

#include <memory>
#include <vector>

/// A graph holds bare addresses of memory and kernels, so it is given a share in their owners. Its replays
/// are then right whatever becomes of the plans that were captured.
namespace gpuconv::backend::module_api {

using Owners = std::vector<std::shared_ptr<const void>>;

/// The stream is being captured, and its context is current.
void giveToGraph(const Context& context, StreamHandle stream, Owners owners);

/// Drops the shares of the context's graphs that are gone. That may free memory, and so wait for the device.
void dropSharesOfDeadGraphs(const Context& context);

} // namespace gpuconv::backend::module_api
