#!/usr/bin/env bash
# usage: cuda_project.sh BUILD_FOLDER PROGRAM
# Installs a build, and builds the Thrust example against it as a user would. The example is left at PROGRAM.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

cmake --install "$1" --prefix prefix

# Every public header, with no flag.
printf '#include <gpuconv/%s>\n' gpuconv.hpp gpuconv.h interop/cuda.hpp >headers.cu
"$CUDACXX" --Werror all-warnings -Iprefix/include -c headers.cu

cmake -S "$checkout/examples/thrust" -B build -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
if grep -E -- '-std=[a-z]+\+\+2' build/compile_commands.json; then
    fail "The target asks its users for more than C++17"
fi
cmake --build build
cp build/smooth "$2"
