#!/usr/bin/env bash
# Builds and installs one package of recipe.yaml. Usage: build.sh TRAINING PROGRAM COMPONENT
set -euo pipefail

read -ra conda_arguments <<<"$CMAKE_ARGS"
cmake -B "build-$3" -G Ninja "${conda_arguments[@]}" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
  -DCMAKE_INSTALL_PREFIX="$PREFIX" -Dfccp_INCLUDE_DIR="$SRC_DIR/fast-cpp-csv-parser" \
  -DHELIOCAST_STATIC_LIBARCHIVE=ON -DHELIOCAST_TRAINING="$1"
cmake --build "build-$3" --target "$2"
cmake --install "build-$3" --component "$3"
