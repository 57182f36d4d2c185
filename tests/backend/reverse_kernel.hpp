#pragma once

#include "backend/backend.hpp"

#include <fmt/core.h>

namespace gpuconv::test {

/// Each work-group reverses a block of `length` floats through shared memory, and adds `addend`.
inline backend::KernelSource reverseKernel(Dialect dialect, int length, int addend) {
    constexpr int threads = 32;

    constexpr const char* cuda = R"(
extern "C" __global__ void reverse(const float* in, float* out) {{
    extern __shared__ float block[];
    const int start = blockIdx.x * {length};
    for (int i = threadIdx.x; i < {length}; i += {threads}) block[i] = in[start + i];
    __syncthreads();
    for (int i = threadIdx.x; i < {length}; i += {threads}) out[start + i] = block[{length} - 1 - i] + {addend};
}})";

    constexpr const char* openCl = R"(
kernel void reverse(global const float* in, long inOffset, global float* out, long outOffset) {{
    local float block[{length}];
    in += inOffset / 4 + get_group_id(0) * {length};
    out += outOffset / 4 + get_group_id(0) * {length};
    for (int i = get_local_id(0); i < {length}; i += {threads}) block[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < {length}; i += {threads}) out[i] = block[{length} - 1 - i] + {addend};
}})";

    return {.name = "reverse",
            .text = fmt::format(fmt::runtime(dialect == Dialect::Cuda ? cuda : openCl),
                                fmt::arg("length", length), fmt::arg("threads", threads),
                                fmt::arg("addend", addend)),
            .threads = threads,
            .sharedBytes = 4 * length};
}

} // namespace gpuconv::test
