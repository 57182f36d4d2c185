#!/usr/bin/env bash
# Compiles the benchmark's plans with Intel's offline compiler, and fails on a spill. Debian's is older than Xe2.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# compile DEVICE OPTIONS FILE, with the options that the OpenCL back end gives that device.
# shellcheck disable=SC2317 # check_plans calls it.
compile() {
    if ! LD_LIBRARY_PATH=$work/intel/usr/lib/x86_64-linux-gnu "$work/intel/usr/bin/ocloc" compile -device "$1" \
        -file "$3" -out_dir "$3.out" -options "-cl-std=CL1.2 $2" >"$3.log" 2>&1; then
        cat "$3.log"
        return 1
    fi
    if grep -i spill "$3.log"; then
        echo "$3 spills registers"
        return 1
    fi
}

need libllvm14 libclang-cpp14
unpack "$work/intel" intel-opencl-icd libigc1 libigdfcl1 libigdgmm12 libopencl-clang14 libllvmspirvlib14
build_natively gpuconv-plan-sources
status=0
check_plans compile xe-lp tgllp "" || status=1
check_plans compile xe-hpg acm-g10 "" || status=1
check_plans compile xe-hpc pvc -DGPUCONV_INTEL_LANES=16 || status=1
exit "$status"
