#include "backend/cuda/driver.hpp"

#include "backend/fork.hpp"
#include "support/fail.hpp"
#include "support/system.hpp"

#include <array>

namespace gpuconv::backend::cuda {

namespace {

std::string explainWith(const Driver& api, Status status) {
    const char* name = nullptr;
    const char* text = nullptr;
    if (api.getErrorName(status, &name) != Status::Success ||
        api.getErrorString(status, &text) != Status::Success) {
        return fmt::format("error {}", static_cast<int>(status));
    }
    return fmt::format("{} ({})", text, name);
}

Driver loadDriver() {
    const std::array<std::filesystem::path, 1> file{
        operatingSystem() == OperatingSystem::Windows ? "nvcuda.dll" : "libcuda.so.1"};
    const SharedLibrary library("the NVIDIA driver", file);

    // Where a function has a _v2 version, the plain name is an obsolete one with other types or another
    // meaning. The _ptsz versions are not used, so a null stream means the legacy default stream.
    Driver api{};
    library.bind(api.init, "cuInit");
    library.bind(api.driverGetVersion, "cuDriverGetVersion");
    library.bind(api.getErrorName, "cuGetErrorName");
    library.bind(api.getErrorString, "cuGetErrorString");
    library.bind(api.deviceGetCount, "cuDeviceGetCount");
    library.bind(api.deviceGet, "cuDeviceGet");
    library.bind(api.deviceGetName, "cuDeviceGetName");
    library.bind(api.deviceGetAttribute, "cuDeviceGetAttribute");
    library.bind(api.deviceTotalMem, "cuDeviceTotalMem_v2");
    library.bind(api.devicePrimaryCtxRetain, "cuDevicePrimaryCtxRetain");
    library.bind(api.devicePrimaryCtxRelease, "cuDevicePrimaryCtxRelease_v2");
    library.bind(api.ctxGetCurrent, "cuCtxGetCurrent");
    library.bind(api.ctxSetCurrent, "cuCtxSetCurrent");
    library.bind(api.ctxPushCurrent, "cuCtxPushCurrent_v2");
    library.bind(api.ctxPopCurrent, "cuCtxPopCurrent_v2");
    library.bind(api.ctxGetDevice, "cuCtxGetDevice");
    library.bind(api.memGetInfo, "cuMemGetInfo_v2");
    library.bind(api.memAlloc, "cuMemAlloc_v2");
    library.bind(api.memFree, "cuMemFree_v2");
    library.bind(api.memAllocHost, "cuMemAllocHost_v2");
    library.bind(api.memFreeHost, "cuMemFreeHost");
    library.bind(api.memcpyHtoDAsync, "cuMemcpyHtoDAsync_v2");
    library.bind(api.memcpyDtoDAsync, "cuMemcpyDtoDAsync_v2");
    library.bind(api.memcpyDtoHAsync, "cuMemcpyDtoHAsync_v2");
    library.bind(api.moduleLoadData, "cuModuleLoadData");
    library.bind(api.moduleUnload, "cuModuleUnload");
    library.bind(api.moduleGetFunction, "cuModuleGetFunction");
    library.bind(api.funcGetAttribute, "cuFuncGetAttribute");
    library.bind(api.funcSetAttribute, "cuFuncSetAttribute");
    library.bind(api.launchKernel, "cuLaunchKernel");
    library.bind(api.streamCreate, "cuStreamCreate");
    library.bind(api.streamDestroy, "cuStreamDestroy_v2");
    library.bind(api.streamGetCtx, "cuStreamGetCtx");
    library.bind(api.streamGetCaptureInfo, "cuStreamGetCaptureInfo");
    library.bind(api.streamSynchronize, "cuStreamSynchronize");
    library.bind(api.threadExchangeStreamCaptureMode, "cuThreadExchangeStreamCaptureMode");
    library.bind(api.eventCreate, "cuEventCreate");
    library.bind(api.eventDestroy, "cuEventDestroy_v2");
    library.bind(api.eventRecord, "cuEventRecord");
    library.bind(api.eventSynchronize, "cuEventSynchronize");
    library.bind(api.streamWaitEvent, "cuStreamWaitEvent");

    const auto bindIfPresent = [&](auto*& function, const char* name) {
        if (library.has(name)) {
            library.bind(function, name);
        }
    };
    bindIfPresent(api.streamGetCapturedGraph, "cuStreamGetCaptureInfo_v2");
    bindIfPresent(api.userObjectCreate, "cuUserObjectCreate");
    bindIfPresent(api.graphRetainUserObject, "cuGraphRetainUserObject");
    bindIfPresent(api.streamGetId, "cuStreamGetId");
    bindIfPresent(api.streamGetGreenCtx, "cuStreamGetGreenCtx");

    const Status status = api.init(0);
    if (status == Status::NotInitialized) {
        fail(ErrorCode::DeviceUnavailable,
             "the NVIDIA driver did not start: {}; if this process was forked from one that had used CUDA, "
             "start it with spawn instead",
             explainWith(api, status));
    }
    if (status != Status::Success) {
        fail(ErrorCode::DeviceUnavailable, "the NVIDIA driver did not start: {}", explainWith(api, status));
    }
    return api;
}

} // namespace

const Driver& driver() {
    refuseInheritedDrivers();
    static const Driver api = loadDriver();
    return api;
}

std::string explain(Status status) {
    return explainWith(driver(), status);
}

void check(Status status, std::string_view action) {
    if (status != Status::Success) {
        module_api::failWith(status, "CUDA", action, explain(status));
    }
}

int attributeOf(DeviceHandle device, DeviceAttribute attribute) {
    int value = 0;
    check(driver().deviceGetAttribute(&value, attribute, device), "read a device attribute");
    return value;
}

} // namespace gpuconv::backend::cuda
