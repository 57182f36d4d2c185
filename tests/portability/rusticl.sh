#!/usr/bin/env bash
# Tests on Mesa's OpenCL for the CPU, which has neither a fused multiply-add nor fp64.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The driver looks for libclc where it is installed. That package adds no device.
need libclc-15 libclang-cpp15 libllvmspirvlib15 libdrm-amdgpu1 libdrm-nouveau2 libdrm-radeon1 libelf1 libsensors5
unpack "$work/mesa" mesa-opencl-icd
build_natively gpuconv-tests
echo "$work/mesa/usr/lib/x86_64-linux-gnu/libRusticlOpenCL.so.1" >"$work/mesa/rusticl.icd"

# With fma in software, each of these plans takes minutes to build.
OCL_ICD_VENDORS=$work/mesa/rusticl.icd RUSTICL_ENABLE=llvmpipe GPUCONV_DEVICE=opencl GPUCONV_CACHE=off \
    GPUCONV_TUNING=off GPUCONV_TEST_PARTS=14 MESA_SHADER_CACHE_DISABLE=true timeout 120 build/release/bin/gpuconv-tests 'Lengths whose plans*'
