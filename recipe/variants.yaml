# The compiler of environment.yml, and the oldest glibc that LibTorch accepts.
cxx_compiler: [gxx]
cxx_compiler_version: ["15"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
