# For rattler-build. scripts/package.sh runs it, and sets the environment variables that it reads.
context:
  version: "0.2.0"

recipe:
  name: heliocast
  version: ${{ version }}

source:
  - path: ..
  # fast-cpp-csv-parser, which conda-forge does not have.
  - path: ${{ env.get("HELIOCAST_CSV_HEADER") }}
    target_directory: fast-cpp-csv-parser

build:
  number: 0

outputs:
  # Forecasts and scores, with no LibTorch, LightGBM or curl.
  - package:
      name: heliocast-lite
    build:
      script:
        env:
          CCACHE_DIR: ${{ env.get("CCACHE_DIR") }}
          CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL") }}
        content:
          - bash recipe/build.sh OFF heliocast forecasting
    requirements:
      build:
        - ${{ compiler("cxx") }}
        - ${{ stdlib("c") }}
        - cmake >=3.28
        - ninja
        - ccache
      host:
        - cli11
        - spdlog
        - fmt
        - nlohmann_json
        - libhwy
        - libboost-headers
        - libiconv
        - uchardet
        - xxhash
        - libarchive
        - zlib
        - bzip2
        - liblzma-devel
        - zstd
        - openssl
      # The shared libraries above add themselves to this list.
      run:
        - tzdata
      # libarchive is linked statically, because its package would bring XML and ICU libraries of 45 MB.
      ignore_run_exports:
        from_package:
          - libarchive
    tests:
      - script:
          - test "$(heliocast --version)" = "heliocast ${{ version }}"
          - heliocast forecast tests/stored/format2/blend.model "$PREFIX/share/heliocast/data/greensboro.csv" -o forecast.csv
          - grep -q ,model, forecast.csv
          - heliocast evaluate tests/stored/format2/blend.model "$PREFIX/share/heliocast/data/greensboro.csv"
          - (heliocast train 2>&1 || true) | grep -q "only forecasts and scores"
        files:
          source:
            - tests/stored/format2/blend.model

  # Adds the program that trains, runs studies and fetches.
  - package:
      name: heliocast
    build:
      script:
        env:
          CCACHE_DIR: ${{ env.get("CCACHE_DIR") }}
          CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL") }}
        content:
          - bash recipe/build.sh ON heliocast-train training
    requirements:
      build:
        - ${{ compiler("cxx") }}
        - ${{ stdlib("c") }}
        - cmake >=3.28
        - ninja
        - ccache
      host:
        - cli11
        - spdlog
        - fmt
        - nlohmann_json
        - libhwy
        - libboost-headers
        - libiconv
        - uchardet
        - xxhash
        - libarchive
        - zlib
        - bzip2
        - liblzma-devel
        - zstd
        - openssl
        - libtorch 2.14.1.* cpu_mkl*
        - liblightgbm * cpu*
        - eigen
        - libcurl
        - llvm-openmp
      run:
        - ${{ pin_subpackage("heliocast-lite", exact=True) }}
        - libtorch * cpu_mkl*
        - liblightgbm * cpu*
      ignore_run_exports:
        from_package:
          - libarchive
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
