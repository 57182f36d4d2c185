#!/usr/bin/env bash
# Builds and tests as on Apple silicon: with clang, libc++ and the newest fmt, a long double that is a double,
# and products that the compiler fuses with sums.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need_headers
need_libcxx

# The C library's functions of a long double take 80 bits here, so each is replaced by a jump to that of a double.
for name in {a,}{sin,cos,tan}{h,} atan2 cbrt ceil copysign exp exp2 expm1 fabs floor fma fmax fmin fmod frexp hypot \
    ilogb ldexp llrint llround log log10 log1p log2 logb lround nearbyint nextafter pow remainder rint round scalbn \
    sqrt trunc; do
    echo ".globl ${name}l; .hidden ${name}l; ${name}l: jmp $name@PLT"
done | clang-19 -x assembler -Wa,--noexecstack -c -o "$work/short_long_double.o" -

configure apple -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_CXX_FLAGS="$libcxx_compile -mlong-double-64 -mfma" -DCMAKE_EXE_LINKER_FLAGS="$libcxx_link $work/short_long_double.o -lm"
build_and_test apple 100 soak
