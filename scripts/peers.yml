# For scripts/python.sh: the peers in benchmarks, and the oracles behind the tests' figures.
name: heliocast-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu
  - onnxruntime
  - onnx
  - onnxscript
  - pvlib
  - lightgbm
  - statsmodels
  - pandas
  - time
