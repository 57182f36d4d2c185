#!/usr/bin/env bash
# Compiles the benchmark's plans with LLVM's AMDGPU back end, which is ROCm's compiler, and fails on a spill.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# shellcheck disable=SC2317 # check_plans calls it.
compile() {
    clang-22 -x hip --cuda-device-only --offload-arch="$1" -nogpulib -nogpuinc -include "$here/hip_builtins.hpp" \
        -O3 -S -o "$2.s" "$2"
    grep -q '; ScratchSize: ' "$2.s"
    if grep -m 1 '; ScratchSize: [1-9]' "$2.s"; then
        echo "$2 spills registers"
        return 1
    fi
}

need clang-22
build_natively gpuconv-plan-sources
status=0
for target in gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201; do
    check_plans compile "$target" "$target" || status=1
done
exit "$status"
