#!/usr/bin/env bash
# Parses the library, the command, the examples, the tests and the benchmark with the newest fmt.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need catch2 libfftw3-dev
need_headers
check_syntax fmt '(bench|examples|src|tests|tools)/' -Dfmt_DIR="$headers/lib/cmake/fmt"
