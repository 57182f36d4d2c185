// Convolve in a HIP program's own memory, on its own stream.

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/interop/hip.hpp>

#include <hip/hip_runtime_api.h>

#include <cmath>
#include <cstdio>
#include <vector>

namespace gc = gpuconv;

static void check(hipError_t status) {
    if (status != hipSuccess) {
        throw std::runtime_error(hipGetErrorString(status));
    }
}

int main() try {
    const gc::Device device = gc::hip::device(0);

    // The program's own stream, and its memory: five samples, three taps, then room for seven results.
    std::vector<float> host{1, 2, 3, 4, 5, 1, 10, 100, 0, 0, 0, 0, 0, 0, 0};
    const std::size_t bytes = host.size() * sizeof(float);
    hipStream_t stream = nullptr;
    void* memory = nullptr;
    check(hipStreamCreate(&stream));
    check(hipMalloc(&memory, bytes));
    check(hipMemcpyAsync(memory, host.data(), bytes, hipMemcpyHostToDevice, stream));

    const gc::View all = gc::hip::view(device, memory, gc::Type::Float32, 15);
    const gc::Stream borrowed = gc::hip::stream(device, stream);
    gc::Convolution conv(device, gc::ConvolutionSpec(gc::Type::Float32, {5}, {3}));
    conv.setKernel(all.subview(5, 3), borrowed);
    conv.apply(all.subview(0, 5), all.subview(8), gc::ApplyOptions().stream(borrowed));

    check(hipMemcpyAsync(host.data(), memory, bytes, hipMemcpyDeviceToHost, stream));
    check(hipStreamSynchronize(stream));
    check(hipFree(memory));
    check(hipStreamDestroy(stream));

    std::printf("On %s, output 2 is %g\n", device.info().name.c_str(), host[8 + 2]);
    return std::abs(host[8 + 2] - 123) < 1e-3 ? 0 : 1;
} catch (const gc::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return error.code() == gc::ErrorCode::DeviceUnavailable ? 77 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
