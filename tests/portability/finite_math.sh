#!/usr/bin/env bash
# Runs the tests of NaNs and infinities on PoCL, with a compiler that assumes there are none, as Metal's does.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need pocl-opencl-icd
build_natively gpuconv-tests
OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd POCL_EXTRA_BUILD_FLAGS=-cl-finite-math-only GPUCONV_DEVICE=opencl \
    GPUCONV_TUNING=off GPUCONV_TEST_PARTS=200 build/release/bin/gpuconv-tests '[functions],[storage]'
