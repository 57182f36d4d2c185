#include "commands/open_device.hpp"

#include "support/warn.hpp"

#include <cstdlib>

namespace gpuconv::cli {

Device openDevice(std::string_view name) {
    if (!name.empty()) {
        return Device::open(name);
    }

    Device device = Device::open();
    const char* const chosen = std::getenv("GPUCONV_DEVICE");
    const bool byDefault = chosen == nullptr || *chosen == '\0';
    if (byDefault && device.info().kind == DeviceKind::Interpreter) {
        warn("no GPU or OpenCL device was found, so this runs on the slow reference interpreter; "
             "\"gpuconv devices\" says why");
    } else if (!device.info().whyFallback.empty()) {
        warn("this runs on {}, since no better device opened:\n{}", device.info().id,
             device.info().whyFallback);
    }
    return device;
}

} // namespace gpuconv::cli
