#!/usr/bin/env bash
# usage: this_build.sh BUILD_FOLDER SHARED_LIBRARY
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

install_and_use "$1"
check_exports "$2"
