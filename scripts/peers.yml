# For scripts/python.sh: the peers in benchmarks, and the oracles behind the tests' figures.
name: heliocast-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytorch-cpu>=2.14
  - pvlib
  - lightgbm
  - statsmodels
  - pandas
  - time
