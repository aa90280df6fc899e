#!/usr/bin/env bash
# Checks format, lint and types. The compiler's warnings are errors in the build itself.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

use_toolchain
install_environment lint scripts/lint.yml
build build.ninja
PATH=$PATH:$toolchain/lint/bin
cd "$root"
files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.h' '*.cpp' | xargs -0 "$toolchain/lint/bin/clang-format" --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck --external-sources
ruff format --check --quiet scripts
ruff check --quiet scripts
mypy scripts
files '*.cpp' | xargs -0 -n 4 -P "$(nproc)" "$toolchain/lint/bin/clang-tidy" --quiet -p build \
  --extra-arg=-w --extra-arg=-Wno-unknown-warning-option --extra-arg="--gcc-toolchain=$toolchain/env" \
  --extra-arg="-isystem$toolchain/env/include" --extra-arg=-DHWY_COMPILE_ONLY_STATIC
echo "Lint passed"
