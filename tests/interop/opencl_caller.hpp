#pragma once

// A program with an OpenCL context of its own.

#include "borrowing.hpp"

#include <gpuconv/interop/opencl.hpp>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>

namespace gpuconv::test {

inline void succeed(cl_int status) {
    if (status != CL_SUCCESS) {
        FAIL("OpenCL error " << status);
    }
}

/// Calls one of the `clCreate` functions, and owns the result.
template <class Release, class Create, class... Arguments>
auto create(Release release, Create make, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    auto* const handle = make(arguments..., &status);
    succeed(status);
    return std::shared_ptr<std::remove_pointer_t<decltype(handle)>>(handle, release);
}

inline cl_device_id bestOpenClDevice() {
    const Device best = openOrSkip("opencl");
    cl_device_id id = nullptr;
    succeed(clGetCommandQueueInfo(opencl::nativeStream(best), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                  static_cast<void*>(&id), nullptr));
    return id;
}

struct OpenClCaller {
    using Array = std::shared_ptr<_cl_mem>;
    using Queue = std::shared_ptr<_cl_command_queue>;

    Array array(Floats values, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
        return create(clReleaseMemObject, clCreateBuffer, context.get(), flags | CL_MEM_COPY_HOST_PTR,
                      4 * values.size(), values.data());
    }

    static std::int64_t floatsIn(const Array& array) {
        std::size_t bytes = 0;
        succeed(clGetMemObjectInfo(array.get(), CL_MEM_SIZE, sizeof(bytes), &bytes, nullptr));
        return static_cast<std::int64_t>(bytes / 4);
    }

    Floats read(const Array& array) const {
        Floats values(floatsIn(array));
        succeed(clEnqueueReadBuffer(queue().get(), array.get(), CL_TRUE, 0, 4 * values.size(), values.data(),
                                    0, nullptr, nullptr));
        return values;
    }

    View view(const Array& array, Type type, std::int64_t offset, std::int64_t size) const {
        return opencl::view(device, {array.get(), offset}, type, size);
    }

    View view(const Array& array) const { return view(array, Type::Float32, 0, floatsIn(array)); }

    Queue queue(cl_command_queue_properties properties = 0) const {
        return create(clReleaseCommandQueue, clCreateCommandQueue, context.get(), id, properties);
    }

    Stream borrow(const Queue& queue) const { return opencl::stream(device, queue.get()); }

    static void copy(const Queue& queue, const Array& from, const Array& to, std::size_t size) {
        succeed(clEnqueueCopyBuffer(queue.get(), from.get(), to.get(), 0, 0, 4 * size, 0, nullptr, nullptr));
    }

    static void finish(const Queue& queue) { succeed(clFinish(queue.get())); }

    cl_device_id id = bestOpenClDevice();
    std::shared_ptr<_cl_context> context =
        create(clReleaseContext, clCreateContext, nullptr, 1U, &id, nullptr, nullptr);
    Device device = opencl::device(context.get(), id);
};

} // namespace gpuconv::test
