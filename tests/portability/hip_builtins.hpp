#pragma once

// What hiprtc declares for gpuconv's kernels, so that clang can compile them without ROCm.
// NOLINTBEGIN: the names are HIP's.
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define DEVICE_FUNCTION __attribute__((device, always_inline)) inline

struct Index {
    unsigned x;
    unsigned y;
};
#define threadIdx (Index{__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y()})
#define blockIdx (Index{__builtin_amdgcn_workgroup_id_x(), 0})

using float2 = float __attribute__((ext_vector_type(2)));
using float4 = float __attribute__((ext_vector_type(4)));
using double2 = double __attribute__((ext_vector_type(2)));
#define make_float2(...) (float2{__VA_ARGS__})
#define make_float4(...) (float4{__VA_ARGS__})
#define make_double2(...) (double2{__VA_ARGS__})

#define fmaf __builtin_fmaf
#define fma __builtin_fma
#define __float_as_int(value) __builtin_bit_cast(int, value)
#define __int_as_float(bits) __builtin_bit_cast(float, bits)

DEVICE_FUNCTION void __syncthreads() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
// NOLINTEND
