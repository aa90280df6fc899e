# For rattler-build. scripts/package.sh runs it, and sets the environment variables that it reads.
context:
  version: "0.2.0"

package:
  name: heliocast
  version: ${{ version }}

source:
  - path: ..
  # fast-cpp-csv-parser, which conda-forge does not have.
  - path: ${{ env.get("HELIOCAST_CSV_HEADER") }}
    target_directory: fast-cpp-csv-parser

build:
  number: 0
  script:
    env:
      CCACHE_DIR: ${{ env.get("CCACHE_DIR") }}
      CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL") }}
    content:
      - >-
        cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
        -DCMAKE_INSTALL_PREFIX="$PREFIX" -Dfccp_INCLUDE_DIR="$SRC_DIR/fast-cpp-csv-parser"
      - cmake --build build
      - cmake --install build

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.28
    - ninja
    - ccache
  host:
    - libtorch 2.14.1.* cpu_mkl*
    - zlib
    - cli11
    - spdlog
    - fmt
    - nlohmann_json
    - libhwy
    - liblightgbm * cpu*
    - eigen
    - libboost-headers
    - libcurl
    - libiconv
    - xxhash
    - llvm-openmp
  # The shared libraries above add themselves to this list.
  run:
    - libtorch * cpu_mkl*
    - liblightgbm * cpu*
    - tzdata
  # LibTorch's CMake files look for zlib, but the program does not link it.
  ignore_run_exports:
    from_package:
      - zlib

tests:
  - script:
      - test "$(heliocast --version)" = "heliocast ${{ version }}"
      - heliocast train --sites "$PREFIX/share/heliocast/data/sites.csv" --epochs 1 -o sample.model
      - heliocast forecast sample.model --sites "$PREFIX/share/heliocast/data/sites.csv" -o forecast.csv
      - grep -q greensboro forecast.csv

about:
  summary: Solar irradiance forecasting from the command line
  license: MIT
  license_file:
    - LICENSE
    - fast-cpp-csv-parser/csv.h
