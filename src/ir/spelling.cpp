#include "ir/spelling.hpp"

namespace gpuconv::ir {
namespace {

constexpr Spelling cuda{
    .scalars = {"bool", "int", "long long", "float", "double"},
    .vectors = {"", "int", "longlong", "float", "double"},
    .unsignedIntegers = {"unsigned", "unsigned long long"},
    .packed = {"", "signed char", "unsigned char", "short", "unsigned short", "unsigned"},
    .suffixes = {"", "", "LL", "f", ""},
    .float64Preamble = "",
    .signature = "extern \"C\" __global__ __launch_bounds__({1}, {2})\nvoid {0}",
    .parameter = "{0}{1}* {2}{3}",
    .restrict = "__restrict__ ",
    .bindParameter = "",
    .sharedArray = "extern __shared__ {0} {1}[];",
    .argument = "{0}",
    .threadIndex = "(int)threadIdx.x",
    .groupIndex = "(int)blockIdx.x",
    .vector = "make_{0}({1})",
    .vectorAt = "*({0}*)&{1}",
    .misalignment = "(int)((unsigned long long){0} / {1} % 16)",
    .multiplyAdd = {"fmaf({}, {}, {})", "fma({}, {}, {})"},
    .squareRoot = {"sqrtf({})", "sqrt({})"},
    .round = {"rintf({})", "rint({})"},
    .floor = {"floorf({})", "floor({})"},
    .bits = {"__float_as_int({})", "__double2hiint({})"},
    .lowBits = {"", "__double2loint({})"},
    .fromBits = {"__int_as_float({})", "__hiloint2double({}, {})"},
    .packHalves = R"(int {0}; asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"({0}) : "f"({1}), "f"({2}));)",
    .packBFloats = R"(int {0}; asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"({0}) : "f"({1}), "f"({2}));)",
    .packBytes = R"(int {0} = 0;
asm("{{ .reg .s32 a, b; cvt.rni.s32.f32 a, %1; cvt.rni.s32.f32 b, %2; cvt.pack.sat.u8.s32.b32 %0, b, a, %0; }}" : "+r"({0}) : "f"({3}), "f"({4}));
asm("{{ .reg .s32 a, b; cvt.rni.s32.f32 a, %1; cvt.rni.s32.f32 b, %2; cvt.pack.sat.u8.s32.b32 %0, b, a, %0; }}" : "+r"({0}) : "f"({1}), "f"({2}));)",
    .unpackHalf = R"(float {0}; asm("cvt.f32.f16 %0, %1;" : "=f"({0}) : "h"((short)({1})));)",
    // threadIdx.y is always 0. An empty asm statement would not hide anything from ptxas.
    .hide = "{0} += threadIdx.y;",
    .prefetch = R"(asm volatile("prefetch.global.L2 [%0];" :: "l"({0}));)",
    .keepRolled = "#pragma unroll 1",
    .barrier = "__syncthreads();",
    .subgroupBarrier = "__syncwarp();",
    .loadOnce = "__ldcs(&{0})",
    .storeOnce = "__stcs(&{0}, {1});",
    .count = "[[maybe_unused]] const int {2} = atomicInc((unsigned*)&{0}, {1} - 1);",
    // A wait of seconds means that two calls share their workspace. A fault is better than a hang.
    .await = R"(for (int seen = -1, polls = 0; seen < {1}; ++polls) {{
    asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(seen) : "l"(&{0}) : "memory");
    if (polls > 1 << 26) __trap();
}})",

    .publish = R"(asm volatile("fence.acq_rel.gpu;" ::: "memory");)",
};

/// HIP for AMD's GPUs is mostly written as CUDA is. But AMD's second launch bound counts wavefronts and not
/// work-groups, so it is left out. These targets have none of the features that take inline PTX.
constexpr Spelling hip = [] {
    Spelling spelling = cuda;
    spelling.signature = "extern \"C\" __global__ __launch_bounds__({1})\nvoid {0}";
    spelling.prefetch = "";
    return spelling;
}();

/// OpenCL C. Only NVIDIA's devices have subgroup barriers, cache advice and packing, which are inline PTX.
/// Their `mem_fence` reaches no further than the work-group and their `prefetch` does nothing, so those are
/// PTX there too, as are the counters of a relay.
constexpr Spelling openCl{
    .scalars = {"bool", "int", "long", "float", "double"},
    .vectors = {"", "int", "long", "float", "double"},
    .unsignedIntegers = {"uint", "ulong"},
    .packed = {"", "char", "uchar", "short", "ushort", "uint"},
    .suffixes = {"", "", "L", "f", ""},
    .preamble = R"(#ifdef GPUCONV_SLOW_FMA
#define multiplyAdd mad
#else
#define multiplyAdd fma
#endif
#ifdef GPUCONV_PTX
#define prefetchLine(address) asm volatile("prefetch.global.L2 [%0];" :: "l"(address))
#else
#define prefetchLine(address) prefetch(address, 1)
#endif

)",
    .float64Preamble = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n\n",
    .signature = R"(// For {2} resident work-groups
#ifdef GPUCONV_INTEL_LANES
__attribute__((intel_reqd_sub_group_size(GPUCONV_INTEL_LANES)))
#endif
__kernel __attribute__((reqd_work_group_size({1}, 1, 1)))
void {0})",
    .parameter = "__global {0}{1}* {2}{3}, long {3}Offset",
    .restrict = "restrict ",
    .bindParameter = "{0} += (ulong){0}Offset / {1};",
    .sharedArray = "__local {0} {1}[{2}];",
    .argument = "{0}",
    .threadIndex = "(int)get_local_id(0)",
    .groupIndex = "(int)get_group_id(0)",
    .vector = "({0})({1})",
    .vectorAt = "*(__global {0}*)&{1}",
    .misalignment = "(int)((size_t){0} / {1} % 16)",
    .multiplyAdd = {"multiplyAdd({}, {}, {})", "fma({}, {}, {})"},
    .squareRoot = {"sqrt({})", "sqrt({})"},
    .round = {"rint({})", "rint({})"},
    .floor = {"floor({})", "floor({})"},
    .bits = {"as_int({})", "(int)(as_long({}) >> 32)"},
    .lowBits = {"", "(int)as_long({})"},
    .fromBits = {"as_float({})", "as_double(upsample({}, (uint)({})))"},
    .isNumber = {"as_uint({0}) << 1 <= 0xFF000000u", "as_ulong({0}) << 1 <= 0xFFE0000000000000UL"},
    .packHalves = cuda.packHalves,
    .packBFloats = cuda.packBFloats,
    .packBytes = cuda.packBytes,
    .unpackHalf = cuda.unpackHalf,
    .hide = "{0} += (int)get_group_id(1);",
    .prefetch = "prefetchLine({0});",
    .keepRolled = "#pragma unroll 1",
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
    .subgroupBarrier = R"(asm volatile("bar.warp.sync -1;" ::: "memory");)",
    .loadOnce = "loadOnce_{1}(&{0})",
    .storeOnce = "storeOnce_{2}(&{0}, {1});",
    .definesAdvice = true,
    .count = R"(#ifdef GPUCONV_PTX
int {2}; asm volatile("atom.global.inc.u32 %0, [%1], %2;" : "=r"({2}) : "l"(&{0}), "r"((int)({1} - 1)) : "memory");
#else
const int {2} = atomic_inc(&{0});
if ({2} == {1} - 1) atomic_xchg(&{0}, 0);
#endif)",
    .await = R"(#ifdef GPUCONV_PTX
for (int seen = -1; seen < {1};) asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"(&{0}) : "memory");
#else
while (*(volatile __global int*)&{0} < {1}) {{}}
mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif)",
    .publish = R"(#ifdef GPUCONV_PTX
asm volatile("fence.acq_rel.gpu;" ::: "memory");
#else
mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif)",
};

/// GLSL has no inline assembly to hide a value with, but its compiler cannot know that the push constant
/// `zero` is 0. So adding it hides an integer, and an exclusive or with it settles a real (see
/// `Op::Settled`). The qualifier `precise` would settle reals too, but on the way to Metal each precise
/// operation becomes a call of a function that is not optimised.
constexpr Spelling glsl{
    .scalars = {"bool", "int", "int64_t", "float", "double"},
    .vectors = {"bvec", "ivec", "i64vec", "vec", "dvec"},
    .unsignedIntegers = {"uint", "uint64_t"},
    .packed = {"", "int8_t", "uint8_t", "int16_t", "uint16_t", "uint"},
    .suffixes = {"", "", "L", "f", "LF"},
    .castsByCall = true,
    .restrict = "restrict ",
    .argument = "{1}.{0}Value",
    .threadIndex = "int(gl_LocalInvocationID.x)",
    .groupIndex = "(call.firstGroup + int(gl_WorkGroupID.x))",
    .vector = "{0}({1})",
    .multiplyAdd = {"fma({}, {}, {})", "fma({}, {}, {})"},
    .squareRoot = {"sqrt({})", "sqrt({})"},
    .round = {"roundEven({})", "roundEven({})"},
    .floor = {"floor({})", "floor({})"},
    .bits = {"floatBitsToInt({})", "int(unpackDouble2x32({}).y)"},
    .lowBits = {"", "int(unpackDouble2x32({}).x)"},
    .fromBits = {"intBitsToFloat({})", "packDouble2x32(uvec2({1}, {0}))"},
    .settled = {"intBitsToFloat(floatBitsToInt({}) ^ call.zero)",
                "packDouble2x32(unpackDouble2x32({}) ^ uint(call.zero))"},
    .isNumber = {"floatBitsToUint({0}) << 1 <= 0xFF000000u",
                 "(unpackDouble2x32({0}).y << 1 | min(unpackDouble2x32({0}).x, 1u)) <= 0xFFE00000u"},
    .hide = "{0} += call.zero;",
    .prefetch = "",
    .keepRolled = "[[dont_unroll]]",
    .barrier = "barrier();",
    .subgroupBarrier = "subgroupBarrier();",
    // With `groupMemoryBarrier`, NVIDIA's driver has every thread wait for the whole device.
    .fencedBarrier = "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, "
                     "gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);",
    .count = "const int {2} = atomicAdd({0}, 1);\nif ({2} == {1} - 1) atomicExchange({0}, 0);",
    .await =
        "while (atomicLoad({0}, gl_ScopeDevice, gl_StorageSemanticsNone, gl_SemanticsRelaxed) < {1}) {{}}\n"
        "memoryBarrierBuffer();",
    .publish = "memoryBarrierBuffer();",
};

} // namespace

std::string Spelling::typeOf(Scalar scalar, int width) const {
    return width == 1 ? std::string(typeOf(scalar))
                      : std::string(vectors[static_cast<int>(scalar)]) + std::to_string(width);
}

std::string Spelling::typeOf(const Buffer& buffer) const {
    return buffer.packing == Packing::None ? typeOf(buffer.scalar, buffer.width)
                                           : std::string(packed[static_cast<int>(buffer.packing)]);
}

const Spelling& spellingOf(Dialect dialect) {
    switch (dialect) {
        case Dialect::Cuda: return cuda;
        case Dialect::Hip: return hip;
        case Dialect::Vulkan: return glsl;
        case Dialect::OpenCl: break;
    }
    return openCl;
}

} // namespace gpuconv::ir
