#pragma once

// What the manual's snippets use without declaring it. They are compiled, but never linked.

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/interop/cuda.hpp>

#include <cstdio>
#include <numbers>

namespace gc = gpuconv;

extern gc::Device device;
extern gc::ConvolutionSpec spec;
extern gc::Convolution conv;
extern std::int64_t k, n, offset, padded, rows, size;
extern std::vector<float> gains, results, samples, taps, weights;
extern gc::Buffer bins, blurred, first, firstResult, gates, images, in, input, out, output, scratch, second,
    secondResult;

extern gc::cuda::NativeStream myStream;
extern float *myInput, *myOutput, *myScratch, *myTaps;

#ifdef MPI_VERSION
extern gc::Buffer density, green, potential;
#endif

#ifdef VK_VERSION_1_0
extern VkInstance instance;
extern VkPhysicalDevice physicalDevice;
extern VkDevice logicalDevice;
extern VkQueue queue;
extern std::uint32_t family;
extern VkBuffer buffer;
extern VkCommandBuffer commands;
#endif
