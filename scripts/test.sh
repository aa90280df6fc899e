#!/usr/bin/env bash
# Sets up, builds and runs the tests.
#   scripts/test.sh [FOLDER]   FOLDER holds the real series (data/) and providers' files (formats/), for more tests
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

if (($# > 0)); then
  HELIOCAST_REAL_DATA=$(realpath -e "$1")
  export HELIOCAST_REAL_DATA
fi
use_toolchain
build programs tests
cd "$root"
ctest --preset release --parallel "$(nproc)"
