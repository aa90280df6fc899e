#!/usr/bin/env bash
# Builds tests/fuzz/NAME_fuzzer.cpp under ASan and UBSan, and runs it for SECONDS.
# Its comments list what it needs, after "fuzz-sources:" and "fuzz-libraries:". Seeds are in tests/fuzz/NAME_seeds.
# The corpus, and any input that fails, stay in build-fuzz/NAME.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

cd "$root"
name=${1:-} seconds=${2:-}
fuzzer=tests/fuzz/${name}_fuzzer.cpp out=build-fuzz/$name
if [[ ! -f $fuzzer || ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: scripts/fuzz.sh table|model SECONDS" >&2
  exit 2
fi
use_toolchain
install_environment lint scripts/lint.yml
build build.ninja # For the embedded configs.

listed() { sed -n "s|^// fuzz-$1: ||p" "$fuzzer"; }
compiler="$toolchain/lint/bin/clang++ --gcc-toolchain=$toolchain/env -fsanitize=fuzzer,address,undefined"
flags="-std=c++20 -O1 -gline-tables-only -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -I. -Iinclude -Isrc -Itests
  -Ibuild/embedded -isystem $toolchain/env/include/uchardet -DHWY_COMPILE_ONLY_STATIC
  -isystem $toolchain/env/include -DCSV_IO_NO_THREAD -DSPDLOG_COMPILED_LIB -DSPDLOG_FMT_EXTERNAL
  -DHELIOCAST_VERSION='\"fuzz\"'"

mkdir -p "$out/corpus"
{
  cat <<NINJA
builddir = $out
rule compile
  command = $compiler ${flags//$'\n'/} -MD -MF \$out.d -c \$in -o \$out
  description = Compiling \$in
  depfile = \$out.d
  deps = gcc
rule link
  command = $compiler \$in -o \$out -L$toolchain/env/lib -Wl,-rpath,$toolchain/env/lib $(listed libraries | sed 's/[^ ]\+/-l&/g')
  description = Linking \$out
NINJA
  objects=()
  for source in "$fuzzer" $(listed sources); do
    objects+=("$out/$source.o")
    echo "build $out/$source.o: compile $source"
  done
  echo "build $out/fuzzer: link ${objects[*]}"
} >"$out/build.ninja"
ninja -f "$out/build.ninja" -j "$(nproc)" >&2

seeds=()
[[ -d tests/fuzz/${name}_seeds ]] && seeds=("tests/fuzz/${name}_seeds/")
"$out/fuzzer" -max_total_time="$seconds" -timeout=60 -print_final_stats=1 -artifact_prefix="$out/" "$out/corpus" "${seeds[@]}"
