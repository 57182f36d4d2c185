#include "support/fixtures.hpp"

#include <gpuconv/device.hpp>

namespace gpuconv::test {

TEST_CASE("Without a GPU, the default is an OpenCL device", "[default]") {
    if (!isPresent([] { Device::open("opencl"); })) {
        return;
    }
    const DeviceInfo chosen = Device::open().info();
    CAPTURE(chosen.id);
    CHECK((chosen.kind == DeviceKind::Gpu || chosen.id.starts_with("opencl:")));
}

} // namespace gpuconv::test
