# For scripts/lint.sh and scripts/fuzz.sh. It is 1.3 GB, so users' installs leave it out.
name: heliocast-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang=22
  - clangxx=22
  - compiler-rt=22
  - ruff
  - mypy
  - shellcheck
