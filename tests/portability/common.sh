# shellcheck shell=bash
# What the parts share. They run from the project's root, and "need" comes from ./dev.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

here=$PWD/tests/portability
work=$PWD/build/portability
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
mkdir -p "$work"

fail() {
    echo "$*" >&2
    exit 1
}

# unpack FOLDER PACKAGES: for Debian packages that would add an OpenCL device, or displace another package.
unpack() {
    local folder=$1 archive
    shift
    if [[ -f $folder/unpacked && $(<"$folder/unpacked") == "$*" ]]; then
        return
    fi
    echo "Unpacking $* into $folder"
    rm -rf "$folder"
    mkdir -p "$folder"
    (cd "$folder" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@") ||
        fail "The download failed. If apt's lists are old, run as root: apt-get update"
    for archive in "$folder"/*.deb; do
        dpkg-deb --extract "$archive" "$folder"
        rm "$archive"
    done
    echo "$*" >"$folder/unpacked"
}

# Fills $headers with what a build for any system can include: the newest fmt and Catch2 2 from conda-forge, and
# the Khronos headers. A cross compiler cannot take them from /usr/include, where the host's C library is too.
headers=$work/headers
need_headers() {
    if [[ ! -f $headers/include/CL/cl.h ]]; then
        local conda
        if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
            echo "Skipped: the newest fmt comes from conda-forge, and there is no micromamba, mamba or conda."
            exit 77
        fi
        rm -rf "$headers"
        "$conda" create --quiet --yes --no-deps --prefix "$headers" --override-channels --channel conda-forge \
            fmt catch2=2
        cp -r /usr/include/CL "$headers/include"
    fi
    grep -h 'define FMT_VERSION' "$headers"/include/fmt/base.h
}

# Sets $libcxx_compile and $libcxx_link to clang's flags for libc++, of which only one release can be installed.
need_libcxx() {
    need clang-19
    unpack "$work/libc++" libc++-19-dev libc++1-19 libc++abi-19-dev libc++abi1-19 libunwind-19 libunwind-19-dev
    local llvm=$work/libc++/usr/lib/llvm-19
    # shellcheck disable=SC2034 # The callers read them.
    libcxx_compile="-nostdinc++ -isystem $llvm/include/c++/v1" \
        libcxx_link="-nostdlib++ -L$llvm/lib -Wl,--disable-new-dtags,-rpath,$llvm/lib -lc++ -lc++abi"
}

# configure NAME [CMAKE ARGUMENTS]: the library and its tests, with $headers and no library of the host's.
# Optimising would take longer than it saves.
configure() {
    cmake --preset release -B "$work/$1" --log-level=WARNING -DCMAKE_CXX_FLAGS_RELEASE=-O0 \
        -DGPUCONV_BUILD_{BENCH,EXAMPLES,MPI,TOOLS}=OFF -DGPUCONV_INSTALL=OFF -DGPUCONV_HIP_PLATFORM=none \
        -DCMAKE_DISABLE_FIND_PACKAGE_{glslang,Eigen3,OpenCL,CUDAToolkit}=ON -DGPUCONV_TEST_WITH_FFTW=OFF \
        -DGPUCONV_HEADER_ONLY_FMT=ON -Dfmt_DIR="$headers/lib/cmake/fmt" -DCatch2_ROOT="$headers" \
        -DGPUCONV_OPENCL_INCLUDE_DIR="$headers/include" "${@:2}" >/dev/null
}

# build_and_test NAME PARTS LEFT_OUT: the tests on "reference" but those that match LEFT_OUT, with one in PARTS of
# their seeded trials.
build_and_test() {
    cmake --build "$work/$1" --parallel "$jobs" --target gpuconv-tests
    GPUCONV_CACHE=off GPUCONV_TEST_PARTS=$2 GPUCONV_TEST_THREADS=1 ctest --test-dir "$work/$1" --parallel "$jobs" \
        --output-on-failure --no-tests=error --tests-regex '^reference[.]' --exclude-regex "$3"
}

# check_syntax NAME PATTERN [CMAKE ARGUMENTS]: parses the sources of the objects that match, and makes no code.
check_syntax() {
    local objects
    cmake --preset release -B "$work/$1" --log-level=WARNING -DCMAKE_CXX_FLAGS_RELEASE=-fsyntax-only "${@:3}" >/dev/null
    mapfile -t objects < <(ninja -C "$work/$1" -t targets all | grep -oE "^$2.*\.(cxx|cpp)\.o")
    ((${#objects[@]} > 0)) || fail "No object matches $2"

    # Ninja would also link the libraries that some objects are ordered after, so only their own commands run.
    (cd "$work/$1" && ninja -t commands -s "${objects[@]}" | sed -E 's/ -MD -MT \S+ -MF \S+//' |
        xargs -d '\n' -n 1 -P "$jobs" sh -c)
    echo "$1: ${#objects[@]} sources passed"
}

# Builds targets of the ordinary build, which "./dev test" shares.
build_natively() {
    need catch2 libfftw3-dev
    [[ -f build/release/build.ninja ]] || cmake --preset release
    cmake --build build/release --parallel "$jobs" --target "$@"
}

# check_plans FUNCTION TARGET [ARGUMENTS]: calls FUNCTION ARGUMENTS FILE on the source of each of the benchmark's
# plans, in parallel, and fails if any call does.
check_plans() {
    local folder=$work/plans/$2
    rm -rf "$folder"
    build/release/bin/gpuconv-plan-sources "$2" "$folder" || return
    export -f "${1?}"
    export here work
    local files=("$folder"/row-*)
    printf '%s\0' "${files[@]}" | xargs -0 -n 1 -P "$jobs" bash -euo pipefail -c '"$@"' - "$1" "${@:3}" || return
    echo "$2: ${#files[@]} plans passed"
}
