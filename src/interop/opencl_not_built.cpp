#include <gpuconv/interop/opencl.hpp>

#include "support/fail.hpp"

namespace gpuconv {
namespace {

[[noreturn]] void refuseOpencl() {
    fail(ErrorCode::DeviceUnavailable, "gpuconv was built without the OpenCL headers (CL/cl.h)");
}

} // namespace

Device opencl::device(NativeContext /*context*/, NativeDevice /*device*/) {
    refuseOpencl();
}

Stream opencl::stream(const Device& /*device*/, NativeStream /*stream*/) {
    refuseOpencl();
}

View opencl::view(const Device& /*device*/, NativeMemory /*memory*/, Type /*type*/, std::int64_t /*size*/) {
    refuseOpencl();
}

opencl::NativeStream opencl::nativeStream(const Stream& /*stream*/) {
    refuseOpencl();
}

opencl::NativeStream opencl::nativeStream(const Device& /*device*/) {
    refuseOpencl();
}

opencl::NativeMemory opencl::nativeMemory(const ConstView& /*view*/) {
    refuseOpencl();
}

} // namespace gpuconv
