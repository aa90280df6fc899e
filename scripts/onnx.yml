# For scripts/benchmark.py --onnx. ONNX Runtime installs only beside an older PyTorch, which exports the networks.
name: heliocast-onnx
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu
  - onnxruntime
  - onnx
  - onnxscript
