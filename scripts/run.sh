#!/usr/bin/env bash
# Sets up and builds what is missing, then runs heliocast. With no arguments it runs the ablation on the sample.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

use_toolchain
build programs
if (($# == 0)); then
  set -- ablate --sites "$root/data/sites.csv" -o "$root/runs/sample"
fi
exec "$root/build/heliocast" "$@"
