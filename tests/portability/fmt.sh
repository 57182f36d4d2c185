#!/usr/bin/env bash
# Parses the command, the examples, the tests and the benchmark with the newest fmt. "quick" takes the library.
# shellcheck source=tests/portability/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need catch2 libfftw3-dev
need_headers
check_syntax fmt '(bench|examples|tests|tools)/' -Dfmt_DIR="$headers/lib/cmake/fmt"
