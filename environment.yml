# The toolchain and libraries that build, test and run heliocast.
name: heliocast
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=15
  - gcc=15
  - cmake>=3.28
  - ninja
  - ccache
  - libtorch=2.14.1=cpu_mkl*
  - zlib
  - cli11
  - spdlog
  - fmt
  - nlohmann_json
  - libhwy
  - liblightgbm=*=cpu*
  - eigen
  - libboost-headers
  - libcurl
  - libiconv
  - libarchive
  - uchardet
  - bzip2
  - liblzma-devel
  - zstd
  - openssl
  - xxhash
  - tzdata
  - gtest=1.17
  - rapidcheck
  - benchmark
