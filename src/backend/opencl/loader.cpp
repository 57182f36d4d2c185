#include "backend/opencl/loader.hpp"

#include "backend/llvm_clash.hpp"
#include "support/fail.hpp"
#include "support/system.hpp"

#include <array>

namespace gpuconv::backend::opencl {

namespace {

const char* libraryFile() {
    switch (operatingSystem()) {
        case OperatingSystem::Windows: return "OpenCL.dll";
        case OperatingSystem::MacOs: return "/System/Library/Frameworks/OpenCL.framework/OpenCL";
        case OperatingSystem::Linux: break;
    }
    return "libOpenCL.so.1";
}

Loader load() {
    refuseOpenClBesideHip();
    const std::array<std::filesystem::path, 1> file{libraryFile()};
    const SharedLibrary library("the OpenCL loader", file);

    Loader api{};
    library.bind(api.getPlatformIds, "clGetPlatformIDs");
    library.bind(api.getPlatformInfo, "clGetPlatformInfo");
    library.bind(api.getDeviceIds, "clGetDeviceIDs");
    library.bind(api.getDeviceInfo, "clGetDeviceInfo");
    library.bind(api.createContext, "clCreateContext");
    library.bind(api.getContextInfo, "clGetContextInfo");
    library.bind(api.retainContext, "clRetainContext");
    library.bind(api.releaseContext, "clReleaseContext");
    library.bind(api.createCommandQueue, "clCreateCommandQueue");
    library.bind(api.getCommandQueueInfo, "clGetCommandQueueInfo");
    library.bind(api.retainCommandQueue, "clRetainCommandQueue");
    library.bind(api.releaseCommandQueue, "clReleaseCommandQueue");
    library.bind(api.createBuffer, "clCreateBuffer");
    library.bind(api.getMemObjectInfo, "clGetMemObjectInfo");
    library.bind(api.retainMemObject, "clRetainMemObject");
    library.bind(api.releaseMemObject, "clReleaseMemObject");
    library.bind(api.enqueueWriteBuffer, "clEnqueueWriteBuffer");
    library.bind(api.enqueueReadBuffer, "clEnqueueReadBuffer");
    library.bind(api.enqueueCopyBuffer, "clEnqueueCopyBuffer");
    library.bind(api.enqueueMapBuffer, "clEnqueueMapBuffer");
    library.bind(api.enqueueUnmapMemObject, "clEnqueueUnmapMemObject");
    library.bind(api.createProgramWithSource, "clCreateProgramWithSource");
    library.bind(api.createProgramWithBinary, "clCreateProgramWithBinary");
    library.bind(api.buildProgram, "clBuildProgram");
    library.bind(api.getProgramInfo, "clGetProgramInfo");
    library.bind(api.getProgramBuildInfo, "clGetProgramBuildInfo");
    library.bind(api.releaseProgram, "clReleaseProgram");
    library.bind(api.createKernel, "clCreateKernel");
    library.bind(api.getKernelWorkGroupInfo, "clGetKernelWorkGroupInfo");
    library.bind(api.setKernelArg, "clSetKernelArg");
    library.bind(api.releaseKernel, "clReleaseKernel");
    library.bind(api.enqueueNdRangeKernel, "clEnqueueNDRangeKernel");
    library.bind(api.enqueueMarkerWithWaitList, "clEnqueueMarkerWithWaitList");
    library.bind(api.enqueueBarrierWithWaitList, "clEnqueueBarrierWithWaitList");
    library.bind(api.waitForEvents, "clWaitForEvents");
    library.bind(api.releaseEvent, "clReleaseEvent");
    library.bind(api.flush, "clFlush");
    library.bind(api.finish, "clFinish");
    return api;
}

/// What NVIDIA's driver returns once a kernel has made an illegal access.
constexpr cl_int nvidiaKernelFault = -9999;

/// Describes a status, which OpenCL has no function for. Only the statuses that a correct program can meet
/// are listed.
std::string_view explain(cl_int status) {
    switch (status) {
        case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
        case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
        case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "out of device memory";
        case CL_OUT_OF_RESOURCES: return "out of resources, or a kernel has faulted and the device is lost";
        case CL_INVALID_COMMAND_QUEUE: return "the queue is not valid, as happens when the device is lost";
        case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: return "earlier work has failed";
        case nvidiaKernelFault: return "a kernel has faulted and the device is lost";
        case CL_OUT_OF_HOST_MEMORY: return "out of host memory";
        case CL_INVALID_BUFFER_SIZE: return "the buffer is too large";
        case CL_INVALID_BINARY: return "the binary is not for this device";
        case CL_INVALID_WORK_GROUP_SIZE: return "the work-group is too large for the kernel";
        default: return "the driver refused";
    }
}

} // namespace

const Loader& loader() {
    refuseInheritedDrivers();
    static const Loader api = load();
    return api;
}

void check(cl_int status, std::string_view action) {
    if (status != CL_SUCCESS) {
        const bool outOfMemory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                                 status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
        fail(outOfMemory ? ErrorCode::OutOfMemory : ErrorCode::DriverFailed,
             "OpenCL could not {}: {} (error {})", action, explain(status), status);
    }
}

} // namespace gpuconv::backend::opencl
