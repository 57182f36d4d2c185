#include <gpuconv/mpi.hpp>

#include "access.hpp"
#include "distributed/team.hpp"
#include "mpi/network.hpp"

#include <cstdlib>

namespace gpuconv::mpi {
namespace {

Device deviceInTurn(int turn) {
    Device usual = Device::open();
    const char* const named = std::getenv("GPUCONV_DEVICE");
    if (turn == 0 || (named != nullptr && std::string_view(named).find(':') != std::string_view::npos)) {
        return usual;
    }

    std::vector<std::string> alike;
    for (const BackendInfo& backend : listBackends()) {
        for (const DeviceInfo& device : backend.devices) {
            if (usual.info().id.starts_with(backend.name) && device.kind == usual.info().kind) {
                alike.push_back(device.id);
            }
        }
    }
    return alike.empty() ? usual : Device::open(alike[turn % alike.size()]);
}

/// An MPI that knows device memory needs the context until `MPI_Finalize` has returned, so neither is ever
/// released.
void keepCurrent(const Device& device) {
    using Kept = std::vector<std::pair<Device, std::shared_ptr<void>>>;
    static Kept& kept = *new Kept;
    kept.emplace_back(device, detail::Access::backend(device).makeCurrent());
}

} // namespace

Device localDevice(MPI_Comm comm) {
    MpiNetwork network(comm);
    const int turn = network.rankOnNode();
    std::optional<Device> device;
    distributed::Team(network).together([&] { keepCurrent(device.emplace(deviceInTurn(turn))); });
    return device.value(); // NOLINT(bugprone-unchecked-optional-access)
}

} // namespace gpuconv::mpi
