#pragma once

#include "backend/fork.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#if __has_include(<CL/cl.h>)
#include <CL/cl.h>
#else
#define CL_SILENCE_DEPRECATION
#include <OpenCL/cl.h> // Apple's
#endif

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// OpenCL 1.2 through the ICD loader, which is found at run time.
namespace gpuconv::backend::opencl {

/// The ICD loader's entry points. The table has no destructor, so objects that are destroyed during process
/// exit can still call through it.
struct Loader {
    decltype(&clGetPlatformIDs) getPlatformIds;
    decltype(&clGetPlatformInfo) getPlatformInfo;
    decltype(&clGetDeviceIDs) getDeviceIds;
    decltype(&clGetDeviceInfo) getDeviceInfo;

    decltype(&clCreateContext) createContext;
    decltype(&clGetContextInfo) getContextInfo;
    decltype(&clRetainContext) retainContext;
    decltype(&clReleaseContext) releaseContext;

    decltype(&clCreateCommandQueue) createCommandQueue;
    decltype(&clGetCommandQueueInfo) getCommandQueueInfo;
    decltype(&clRetainCommandQueue) retainCommandQueue;
    decltype(&clReleaseCommandQueue) releaseCommandQueue;

    decltype(&clCreateBuffer) createBuffer;
    decltype(&clGetMemObjectInfo) getMemObjectInfo;
    decltype(&clRetainMemObject) retainMemObject;
    decltype(&clReleaseMemObject) releaseMemObject;
    decltype(&clEnqueueWriteBuffer) enqueueWriteBuffer;
    decltype(&clEnqueueReadBuffer) enqueueReadBuffer;
    decltype(&clEnqueueCopyBuffer) enqueueCopyBuffer;
    decltype(&clEnqueueMapBuffer) enqueueMapBuffer;
    decltype(&clEnqueueUnmapMemObject) enqueueUnmapMemObject;

    decltype(&clCreateProgramWithSource) createProgramWithSource;
    decltype(&clCreateProgramWithBinary) createProgramWithBinary;
    decltype(&clBuildProgram) buildProgram;
    decltype(&clGetProgramInfo) getProgramInfo;
    decltype(&clGetProgramBuildInfo) getProgramBuildInfo;
    decltype(&clReleaseProgram) releaseProgram;

    decltype(&clCreateKernel) createKernel;
    decltype(&clGetKernelWorkGroupInfo) getKernelWorkGroupInfo;
    decltype(&clSetKernelArg) setKernelArg;
    decltype(&clReleaseKernel) releaseKernel;

    decltype(&clEnqueueNDRangeKernel) enqueueNdRangeKernel;
    decltype(&clEnqueueMarkerWithWaitList) enqueueMarkerWithWaitList;
    decltype(&clEnqueueBarrierWithWaitList) enqueueBarrierWithWaitList;
    decltype(&clWaitForEvents) waitForEvents;
    decltype(&clReleaseEvent) releaseEvent;
    decltype(&clFlush) flush;
    decltype(&clFinish) finish;
};

/// Loads the ICD loader on the first call, or throws `DeviceUnavailable`. In a forked child it throws
/// `InvalidState`.
const Loader& loader();

/// Throws unless `status` is success. `action` completes "OpenCL could not ...".
void check(cl_int status, std::string_view action);

/// The deleter of `Owned`: it drops one reference to an OpenCL object, except in a forked child. It need not
/// wait, because OpenCL keeps an object alive while enqueued work or another object needs it.
struct Release {
    void operator()(cl_context context) const { call(&Loader::releaseContext, context); }
    void operator()(cl_command_queue queue) const { call(&Loader::releaseCommandQueue, queue); }
    void operator()(cl_mem memory) const { call(&Loader::releaseMemObject, memory); }
    void operator()(cl_program program) const { call(&Loader::releaseProgram, program); }
    void operator()(cl_kernel kernel) const { call(&Loader::releaseKernel, kernel); }
    void operator()(cl_event event) const { call(&Loader::releaseEvent, event); }

private:
    template <class Function, class Handle>
    static void call(Function Loader::* release, Handle handle) {
        if (!hasInheritedDrivers()) {
            (loader().*release)(handle);
        }
    }
};

/// Holds one reference to an OpenCL object, as in `Owned<cl_mem>`.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls one of the `clCreate...` functions, whose last argument receives the status.
template <class Function, class... Args>
auto create(std::string_view action, Function function, Args... args) {
    cl_int status = CL_SUCCESS;
    Owned<decltype(function(args..., &status))> object(function(args..., &status));
    check(status, action);
    return object;
}

/// Takes a reference to an existing object, through one of the `clRetain...` functions.
template <class Handle>
Owned<Handle> retain(cl_int(CL_API_CALL* function)(Handle), Handle handle) {
    check(function(handle), "keep a reference");
    return Owned<Handle>(handle);
}

/// Calls one of the `clGet...Info` functions for a property of fixed size.
template <class T, class Function, class... Args>
T query(Function function, Args... args) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some properties are handles
    check(function(args..., sizeof(T), static_cast<void*>(&value), nullptr), "read a property");
    return value;
}

/// Calls one of the `clGet...Info` functions for a property that is an array of any length.
template <class T, class Function, class... Args>
std::vector<T> queryArray(Function function, Args... args) {
    std::size_t bytes = 0;
    check(function(args..., 0, nullptr, &bytes), "read the size of a property");
    std::vector<T> values(bytes / sizeof(T)); // NOLINT(bugprone-sizeof-expression): as above
    if (bytes > 0) {
        check(function(args..., bytes, static_cast<void*>(values.data()), nullptr), "read a property");
    }
    return values;
}

template <class Function, class... Args>
std::string queryText(Function function, Args... args) {
    std::vector<char> text = queryArray<char>(function, args...);
    text.push_back('\0');
    return text.data();
}

template <class T>
T deviceProperty(cl_device_id device, cl_device_info property) {
    return query<T>(loader().getDeviceInfo, device, property);
}

inline std::string deviceText(cl_device_id device, cl_device_info property) {
    return queryText(loader().getDeviceInfo, device, property);
}

inline std::string platformText(cl_device_id device, cl_platform_info property) {
    return queryText(loader().getPlatformInfo, deviceProperty<cl_platform_id>(device, CL_DEVICE_PLATFORM),
                     property);
}

inline bool isNvidia(cl_device_id device) {
    return deviceText(device, CL_DEVICE_EXTENSIONS).find("cl_nv_device_attribute_query") != std::string::npos;
}

/// Whether the device is a CPU. A simulator that reports every device type at once counts as one.
inline bool isCpu(cl_device_id device) {
    return (deviceProperty<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

} // namespace gpuconv::backend::opencl
