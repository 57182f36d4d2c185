#!/usr/bin/env bash
# What CI runs: rules that a build here would not show to be broken, then a few of the library's folders with clang,
# libc++ and the newest fmt.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

sources=(--recursive --include='*.[ch]pp' --include='*.cu' bench examples include python src tests tools)

# A unity build and a precompiled header both hide a missing include.
if grep --files-with-matches '<fmt/core.h>' "${sources[@]}"; then
    fail "These include fmt/core.h, which lacks fmt::format since fmt 11. Include fmt/format.h."
fi
if grep --files-with-matches 'fmt::join' "${sources[@]}" | xargs grep --files-without-match '<fmt/ranges.h>' | grep .; then
    fail "These call fmt::join, which needs fmt/ranges.h since fmt 11."
fi
if grep --recursive --line-number -E '^[^/]*(long double|[0-9]\.[0-9]*L\b)' include python/src src; then
    fail "A long double is only a double under MSVC and on Apple silicon. Use Wide, from support/wide.hpp."
fi

need_headers
need_libcxx
check_syntax quick 'src/.*_src_(ir|support|tuning|backend_vulkan)_' -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS="$libcxx_compile" \
    -DCMAKE_EXE_LINKER_FLAGS="$libcxx_link" -Dfmt_DIR="$headers/lib/cmake/fmt" \
    -DGPUCONV_BUILD_{BENCH,EXAMPLES,TESTS,TOOLS}=OFF
