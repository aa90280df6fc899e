# What scripts/test_arm.sh runs on this machine: a cross-compiler and an emulator.
name: heliocast-arm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_linux-aarch64=15
  - qemu-execve-aarch64
