#!/usr/bin/env bash
# Cross-compiles the kernels and their tests for aarch64, and runs them under qemu-user.
# GoogleTest is built from its sources: Debian's package googletest, or the folder that GOOGLETEST_SOURCES names.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

cd "$root"
googletest=${GOOGLETEST_SOURCES:-/usr/src/googletest}/googletest
[[ -d $googletest ]] || { echo "$googletest is missing; install googletest, or set GOOGLETEST_SOURCES" >&2 && exit 2; }
install_environment env environment.yml
install_environment arm scripts/arm.yml
CONDA_SUBDIR=linux-aarch64 CONDA_OVERRIDE_GLIBC=2.28 install_environment arm-libraries scripts/arm-libraries.yml
tools=$toolchain/arm libraries=$toolchain/arm-libraries out=$root/build-arm
compiler=$tools/bin/aarch64-conda-linux-gnu-g++

mkdir -p "$out"
cd "$out"
printf '%s\0' "$root"/src/kernels/*.cpp "$root"/src/core/{parallel,text}.cpp "$root"/tests/kernels/*.cpp \
  "$googletest"/src/gtest{-all,_main}.cc |
  xargs -0 -n 1 -P "$(nproc)" "$compiler" -c -std=c++20 -O2 -fopenmp -I"$root/include" -I"$root/src" -DXXH_INLINE_ALL \
    -isystem "$libraries/include" -isystem "$googletest/include" -isystem "$googletest" \
    -idirafter "$toolchain/env/include" # For xxHash, which is then only a header.
"$compiler" ./*.o -o kernels_tests -fopenmp -L"$libraries/lib" -Wl,-rpath,"$libraries/lib" -lhwy -lfmt

# The Cortex-A53 is the processor of many small boards.
"$tools/bin/qemu-execve-aarch64" -cpu cortex-a53 -L "$tools/aarch64-conda-linux-gnu/sysroot" ./kernels_tests
