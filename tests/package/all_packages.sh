#!/usr/bin/env bash
# Makes each kind of package from the last commit, installs it outside the checkout, and runs a convolution with it.
# Arguments choose among the kinds. PYTHON names the interpreter of the Python packages.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

python=${PYTHON:-python3}
commit=$(git -C "$checkout" rev-parse HEAD)
git clone --quiet "$checkout" source

# The library is built five times, so only the wheel's is optimised.
quickly=(-DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON)

check_shared() {
    cmake -S source -B shared --preset install "${quickly[@]}"
    cmake --build shared
    install_and_use shared
}

check_deb() {
    cpack --config shared/CPackConfig.cmake -B deb
    [[ $(dpkg-deb --field deb/*.deb Depends) == *libfmt* ]] || fail "The .deb does not name what it needs"
    dpkg-deb --extract deb/*.deb root
    use_prefix "$scratch/root/usr"
}

check_static_without_sdks() {
    cmake -S source -B static --preset install "${quickly[@]}" -DBUILD_SHARED_LIBS=OFF -DGPUCONV_BUILD_TOOLS=OFF \
        -DCMAKE_FIND_ROOT_PATH="$scratch/nowhere" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY | tee log
    local backend
    for backend in OpenCL HIP Vulkan; do
        grep -q "building without the $backend back end" log || fail "CMake did not say that $backend is left out"
    done
    cmake --build static
    install_and_use static
}

check_fetch_content() {
    consume CXX quick_start.cpp -DREPOSITORY="file://$checkout" -DCOMMIT="$commit" "${quickly[@]}"
}

# pip_install_and_use PIP ARGUMENTS
pip_install_and_use() {
    "$python" -m venv --clear environment
    environment/bin/pip install --quiet "$@"
    environment/bin/python "$checkout/examples/python/quick_start.py"
    [[ -e $(echo environment/lib/*/site-packages/gpuconv/py.typed) ]] || fail "The package is not marked as typed"
}

check_wheel() {
    "$python" -m venv --clear tools
    tools/bin/pip install --quiet abi3audit auditwheel patchelf
    tools/bin/pip wheel --quiet --no-deps --wheel-dir wheels ./source

    PATH=$scratch/tools/bin:$PATH auditwheel repair --wheel-dir repaired wheels/*.whl
    local wheel
    wheel=$(echo repaired/*.whl)
    [[ $wheel == *manylinux* ]] || fail "auditwheel did not accept the wheel"
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))'; then
        [[ $wheel == *-cp312-abi3-* ]] || fail "The wheel is not for the stable ABI"
        tools/bin/abi3audit --strict "$wheel"
    else
        echo "Skipped, not available: the stable ABI needs Python 3.12; set PYTHON to one"
    fi

    pip_install_and_use "${wheel}[cuda12]"
    [[ ! -e $(echo environment/lib/*/site-packages/gpuconv.libs) ]] || fail "The wheel needs libraries beyond the system's"
    [[ -e $(echo environment/lib/*/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12) ]] || fail "The extra brought no NVRTC"
}

check_pip_from_git() {
    SKBUILD_CMAKE_BUILD_TYPE=None pip_install_and_use "git+file://$checkout@$commit"
}

if (($# == 0)); then
    set -- shared deb static_without_sdks fetch_content wheel pip_from_git
fi
for kind in "$@"; do
    echo "== $kind"
    "check_$kind"
done
echo "Every package ran a convolution."
