# What scripts/package.sh needs to build the conda package.
name: heliocast-package
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build
