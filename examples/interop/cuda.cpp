// Convolve in a CUDA program's own memory, on its own stream, from a graph.

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/interop/cuda.hpp>

#include <cuda_runtime_api.h>

#include <cmath>
#include <cstdio>
#include <vector>

namespace gc = gpuconv;

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(cudaGetErrorString(status));
    }
}

int main() try {
    // It works in the GPU's primary context, as the CUDA runtime does.
    const gc::Device device = gc::Device::open("cuda:0");
    gc::Convolution conv(device, gc::ConvolutionSpec(gc::Type::Float32, {5}, {3}));
    conv.setKernel(std::vector<float>{1, 10, 100});
    device.synchronize();

    // The program's own stream, and its memory: five samples, then room for seven results.
    std::vector<float> host{1, 2, 3, 4, 5, 0, 0, 0, 0, 0, 0, 0};
    const std::size_t bytes = host.size() * sizeof(float);
    cudaStream_t stream = nullptr;
    void* memory = nullptr;
    check(cudaStreamCreate(&stream));
    check(cudaMalloc(&memory, bytes));
    check(cudaMemcpyAsync(memory, host.data(), bytes, cudaMemcpyHostToDevice, stream));

    // On device memory `apply` only enqueues, so it can be captured.
    const gc::View all = gc::cuda::view(device, memory, gc::Type::Float32, 12);
    const auto options = gc::ApplyOptions().stream(gc::cuda::stream(device, stream));
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    conv.apply(all.subview(0, 5), all.subview(5), options);
    check(cudaStreamEndCapture(stream, &graph));

    cudaGraphExec_t step = nullptr;
    check(cudaGraphInstantiateWithFlags(&step, graph, 0));
    check(cudaGraphLaunch(step, stream));
    check(cudaMemcpyAsync(host.data(), memory, bytes, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));

    check(cudaGraphExecDestroy(step));
    check(cudaGraphDestroy(graph));
    check(cudaFree(memory));
    check(cudaStreamDestroy(stream));

    std::printf("On %s, output 2 is %g\n", device.info().name.c_str(), host[5 + 2]);
    return std::abs(host[5 + 2] - 123) < 1e-3 ? 0 : 1;
} catch (const gc::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return error.code() == gc::ErrorCode::DeviceUnavailable ? 77 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
