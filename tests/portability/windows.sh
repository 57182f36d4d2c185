#!/usr/bin/env bash
# Builds for Windows with MinGW, and tests under Wine.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need g++-mingw-w64-x86-64-posix lld llvm wine wine64
need_headers
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
trap 'wineserver --kill || true' EXIT

# MinGW's own archiver and linker take minutes over the many sections of code that is not optimised.
# Debian's MinGW ignores -fuse-ld, so lld takes the place of GCC's collect2.
mkdir -p "$work/lld"
printf '#!/bin/sh\nexec ld.lld "$@"\n' >"$work/lld/collect2"
chmod +x "$work/lld/collect2"
configure windows -DCMAKE_AR="$(command -v llvm-ar)" -DCMAKE_RANLIB="$(command -v llvm-ranlib)" \
    -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64 \
    -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix \
    -DCMAKE_CXX_FLAGS=-Wa,-mbig-obj -DCMAKE_EXE_LINKER_FLAGS="-static -fno-use-linker-plugin -B$work/lld" \
    -DCMAKE_CROSSCOMPILING_EMULATOR=wine

# A server that a test started would keep its output open, and ctest would wait for it.
mkdir -p "$WINEPREFIX"
wineserver --persistent
wineboot --init >/dev/null 2>&1
build_and_test windows 100 'soak|sizes'
