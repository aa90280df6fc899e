#!/usr/bin/env bash
# Builds heliocast, and runs a Python script where PyTorch, LightGBM, pvlib and the other peers are installed.
#   scripts/python.sh scripts/benchmark.py --help
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

use_toolchain
install_environment peers scripts/peers.yml
build programs
PATH=$PATH:$toolchain/peers/bin exec "$toolchain/peers/bin/python" "$@"
