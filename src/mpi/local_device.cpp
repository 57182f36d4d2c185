#include <gpuconv/mpi.hpp>

#include "api/device_in_turn.hpp"
#include "distributed/error_consensus.hpp"
#include "mpi/network.hpp"
#include "runtime/handles.hpp"

namespace gpuconv::mpi {
namespace {

/// Makes the device's context current on this thread, and keeps both the device and the context for the rest
/// of the process. A GPU-aware MPI needs the context until `MPI_Finalize` has returned.
void keepCurrent(const Device& device) {
    using Kept = std::vector<std::pair<Device, std::shared_ptr<void>>>;
    static Kept& kept = *new Kept;
    kept.emplace_back(device, backendOf(device).makeCurrent());
}

} // namespace

Device localDevice(MPI_Comm comm) {
    MpiNetwork network(comm);
    const int turn = network.rankOnNode();
    std::optional<Device> device;
    distributed::ErrorConsensus(network).together([&] { keepCurrent(device.emplace(deviceInTurn(turn))); });
    return device.value(); // NOLINT(bugprone-unchecked-optional-access)
}

} // namespace gpuconv::mpi
