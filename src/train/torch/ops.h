#pragma once

// The operations of model/networks/plain_ops.h, with gradients: our kernels on the CPU, and LibTorch's own on
// a GPU.

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <span>

#include <ATen/TensorOperators.h>
#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include "heliocast/kernels/kernels.h"
#include "heliocast/model/networks/parameters.h"

namespace heliocast::train {

using at::Tensor;

/// What one pass through a network needs besides its weights.
struct TorchPass {
  using Tensor = at::Tensor;
  static constexpr bool kCanTrain = true;
  kernels::Precision precision{};
  float dropout = 0;
  std::mt19937_64* random = nullptr;             ///< Null unless training.
  std::optional<at::Generator> device_random{};  ///< For training on a GPU.
  at::Device device = at::kCPU;

  [[nodiscard]] bool training() const { return random != nullptr; }
};

Tensor filled(const TorchPass& pass, const model::Shape& shape, const std::function<void(float*)>& fill);
Tensor make_parameter(const TorchPass& pass, const model::Array& array, bool trainable);

Tensor multiply(const TorchPass& pass, const Tensor& a, const Tensor& b, const Tensor& bias = {});
Tensor softmax(const TorchPass& pass, const Tensor& x);
Tensor layer_norm(const TorchPass& pass, const Tensor& x, const Tensor& gain, const Tensor& shift);
Tensor take_rows(const TorchPass& pass, const Tensor& x, std::span<const std::int64_t> rows);
Tensor concatenate(const TorchPass& pass, const std::vector<Tensor>& parts, std::int64_t axis);
model::Array to_array(const TorchPass& pass, const Tensor& tensor);

/// See kernels::BiLstm for the shapes.
Tensor bilstm(const TorchPass& pass, const Tensor& x, const Tensor& weight, const Tensor& bias,
              bool sequence);

/// Like bilstm(), but through the operator behind torch::nn::LSTM.
Tensor library_bilstm(const Tensor& x, const Tensor& weight, const Tensor& bias, bool sequence);

/// See kernels::MeanAttention.
Tensor mean_attention(const TorchPass& pass, const Tensor& x, const Tensor& form);

Tensor dropout(const TorchPass& pass, const Tensor& x);

/// Batch normalisation in training, ReLU and dropout, for sums of [rows][columns]. It updates the running
/// averages.
Tensor normalise_batch(const TorchPass& pass, const Tensor& sums, const model::BatchNorm<Tensor>& norm);

}  // namespace heliocast::train
