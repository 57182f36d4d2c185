#include "ir/spelling.hpp"

namespace gpuconv::ir {
namespace {

constexpr Spelling cuda{
    .scalars = {"bool", "int", "long long", "float", "double"},
    .unsignedIntegers = {"unsigned", "unsigned long long"},
    .wideSuffix = "LL",
    .float64Preamble = "",
    .signature = "extern \"C\" __global__ __launch_bounds__({1}, {2})\nvoid {0}",
    .parameter = "{0}{1}* {2}{3}",
    .restrict = "__restrict__ ",
    .bindParameter = "",
    .sharedArray = "extern __shared__ {0} {1}[];",
    .threadIndex = "(int)threadIdx.x",
    .groupIndex = "(int)blockIdx.x",
    .vector = "make_{0}({1})",
    .multiplyAdd = {"fmaf", "fma"},
    .hide = R"(asm volatile("" : "+r"({0}));)",
    .prefetch = R"(asm volatile("prefetch.global.L2 [%0];" :: "l"({0}));)",
    .barrier = "__syncthreads();",
    .subgroupBarrier = "__syncwarp();",
};

/// AMD's launch bounds count wavefronts, and its wavefronts have no barrier of their own.
constexpr Spelling hip = [] {
    Spelling spelling = cuda;
    spelling.signature = "extern \"C\" __global__ __launch_bounds__({1})\nvoid {0}";
    spelling.hide = R"(asm volatile("" : "+v"({0}));)";
    spelling.prefetch = "";
    spelling.subgroupBarrier = spelling.barrier;
    return spelling;
}();

constexpr Spelling openCl{
    .scalars = {"bool", "int", "long", "float", "double"},
    .unsignedIntegers = {"uint", "ulong"},
    .wideSuffix = "L",
    .float64Preamble = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n\n",
    .signature = "__kernel __attribute__((reqd_work_group_size({1}, 1, 1)))\nvoid {0}",
    .parameter = "__global {0}{1}* {2}{3}, long {3}Offset",
    .restrict = "restrict ",
    .bindParameter = "{0} += (ulong){0}Offset / {1};",
    .sharedArray = "__local {0} {1}[{2}];",
    .threadIndex = "(int)get_local_id(0)",
    .groupIndex = "(int)get_group_id(0)",
    .vector = "({0})({1})",
    .multiplyAdd = {"fma", "fma"},
    .hide = "",
    .prefetch = "prefetch({0}, 1);",
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
    .subgroupBarrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
};

} // namespace

const Spelling& spellingOf(Dialect dialect) {
    return dialect == Dialect::Cuda ? cuda : dialect == Dialect::Hip ? hip : openCl;
}

} // namespace gpuconv::ir
