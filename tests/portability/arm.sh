#!/usr/bin/env bash
# Builds for 64-bit Arm, and tests under qemu, which is too slow for code that is not optimised.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need g++-aarch64-linux-gnu qemu-user
need_headers
configure arm -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
    -DCMAKE_CROSSCOMPILING_EMULATOR='qemu-aarch64;-L;/usr/aarch64-linux-gnu'
build_and_test arm 200 'soak|sizes'
