# What scripts/test_arm.sh links, built for aarch64.
name: heliocast-arm-libraries
channels:
  - conda-forge
  - nodefaults
dependencies:
  - fmt
  - libhwy
