#!/usr/bin/env bash
# Trains the built-in model, and builds it into the program. After any stop, the same command resumes.
#   scripts/pretrain.sh LIST.csv   LIST.csv names the sites to learn from; docs/global.md describes ours
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

sites=$(realpath -e "${1:?name a list of sites}")
use_toolchain
build programs
"$root/build/heliocast" train --sites "$sites" -c pretraining -o "$root/data/global.model"
build programs
