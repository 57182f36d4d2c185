#!/usr/bin/env bash
# Parses the library with the oldest compilers that CMake accepts, and checks that it refuses an older one.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need g++-11 clang-16 clang-14
for compiler in g++-11 clang++-16; do
    check_syntax "$compiler" src/ -DCMAKE_CXX_COMPILER="$compiler" -DGPUCONV_BUILD_{BENCH,EXAMPLES,TESTS,TOOLS}=OFF
done

if message=$(cmake --preset demo -B "$work/too-old" -DCMAKE_CXX_COMPILER=clang++-14 2>&1); then
    fail "CMake accepted clang 14"
fi
tr -s '\n ' ' ' <<<"$message" | grep -o 'Clang 14[^ ]* which is too old.* or later' || fail "$message"
