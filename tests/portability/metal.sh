#!/usr/bin/env bash
# Translates the benchmark's plans to Metal's source as MoltenVK does, and fails on a call that is not optimised.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

translate() {
    local kernel
    csplit --quiet --elide-empty-files --prefix "$1." --suffix-format %d.comp "$1" '/^#version/' '{*}'
    for kernel in "$1".*.comp; do
        glslangValidator --quiet --target-env vulkan1.1 -o "$kernel.spv" "$kernel"
        spirv-cross --msl --msl-version 20300 --output "$kernel.metal" "$kernel.spv"
        if grep -q optnone "$kernel.metal"; then
            echo "$kernel.metal calls functions that are not optimised"
            return 1
        fi
    done
}

need spirv-cross
build_natively gpuconv-plan-sources
check_plans translate apple-m1
