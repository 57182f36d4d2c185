// Convolve in an OpenCL program's own context, buffer and queue.

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/interop/opencl.hpp>

#define CL_TARGET_OPENCL_VERSION 120
#if __has_include(<CL/cl.h>)
#include <CL/cl.h>
#else
#include <OpenCL/cl.h> // Apple's
#endif

#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace gc = gpuconv;

static void check(cl_int status) {
    if (status != CL_SUCCESS) {
        throw std::runtime_error("OpenCL error " + std::to_string(status));
    }
}

int main() try {
    cl_platform_id platform = nullptr;
    cl_device_id id = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr) != CL_SUCCESS) {
        std::fputs("There is no OpenCL device\n", stderr);
        return 77;
    }

    // The program's own objects. The buffer holds five samples, three taps, then room for seven results.
    std::vector<float> host{1, 2, 3, 4, 5, 1, 10, 100, 0, 0, 0, 0, 0, 0, 0};
    const std::size_t bytes = host.size() * sizeof(float);
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status);
    check(status);
    cl_command_queue queue = clCreateCommandQueue(context, id, 0, &status);
    check(status);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, host.data(), &status);
    check(status);

    const gc::Device device = gc::opencl::device(context, id);
    const gc::View all = gc::opencl::view(device, {buffer}, gc::Type::Float32, 15);
    const gc::Stream borrowed = gc::opencl::stream(device, queue);
    gc::Convolution conv(device, gc::ConvolutionSpec(gc::Type::Float32, {5}, {3}));
    conv.setKernel(all.subview(5, 3), borrowed);
    conv.apply(all.subview(0, 5), all.subview(8), gc::ApplyOptions().stream(borrowed));

    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, host.data(), 0, nullptr, nullptr));
    check(clReleaseMemObject(buffer));
    check(clReleaseCommandQueue(queue));
    check(clReleaseContext(context));

    std::printf("On %s, output 2 is %g\n", device.info().name.c_str(), host[8 + 2]);
    return std::abs(host[8 + 2] - 123) < 1e-3 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
