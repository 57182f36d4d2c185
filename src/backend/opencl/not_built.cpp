#include "backend/backend.hpp"

#include "support/fail.hpp"

#include <gpuconv/interop/opencl.hpp>

namespace gpuconv {

namespace {

[[noreturn]] void refuse() {
    fail(ErrorCode::DeviceUnavailable, "gpuconv was built without the OpenCL headers (CL/cl.h)");
}

} // namespace

backend::Backend backend::openClBackend() {
    return {"opencl", []() -> std::vector<Description> { refuse(); },
            [](int) -> std::unique_ptr<Device> { refuse(); }};
}

Device opencl::device(NativeContext /*context*/, NativeDevice /*device*/) {
    refuse();
}

Stream opencl::stream(const Device& /*device*/, NativeStream /*stream*/) {
    refuse();
}

View opencl::view(const Device& /*device*/, NativeMemory /*memory*/, Type /*type*/, std::int64_t /*size*/) {
    refuse();
}

opencl::NativeStream opencl::nativeStream(const Stream& /*stream*/) {
    refuse();
}

opencl::NativeStream opencl::nativeStream(const Device& /*device*/) {
    refuse();
}

opencl::NativeMemory opencl::nativeMemory(const ConstView& /*view*/) {
    refuse();
}

} // namespace gpuconv
