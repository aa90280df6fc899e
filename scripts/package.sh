#!/usr/bin/env bash
# Builds and tests the conda packages. They go into build-package/, which is then a channel to install from.
#   scripts/package.sh                 from this checkout, with its uncommitted changes
#   scripts/package.sh GIT_URL [REV]   from a repository's branch, tag or commit
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

if (($# > 2)) || [[ ${1:-} == -* ]]; then
  echo "Usage: scripts/package.sh [GIT_URL [REV]]" >&2
  exit 2
fi

# A revision is built by its own recipe, which has its version and its dependencies.
sources=$root
if (($# > 0)); then
  sources=$(mktemp -d)
  trap 'rm -rf "$sources"' EXIT
  git clone --quiet -- "$1" "$sources"
  git -C "$sources" checkout --quiet "${2:-HEAD}" --
fi

use_toolchain
install_environment package scripts/package.yml
export HELIOCAST_CSV_HEADER=$toolchain/env/include/csv.h
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
channel=$root/build-package
# The index would keep the old checksum of a package that is built again under the same name.
rm -rf "$channel/linux-64"
# Without a build id the build's paths stay the same, so ccache serves the next one.
PATH=$toolchain/package/bin:$PATH rattler-build build --recipe "$sources/recipe" --channel conda-forge \
  --output-dir "$channel" --no-build-id --log-style plain
