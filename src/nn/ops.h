#pragma once

// Differentiable operations: our kernels on the CPU, and LibTorch's own on a GPU.

#include <cstdint>
#include <optional>
#include <random>

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include "heliocast/kernels/kernels.h"

namespace heliocast::nn {

using at::Tensor;

/// What one pass through a network needs besides its weights.
struct Pass {
  kernels::Precision precision{};
  float dropout = 0;
  std::mt19937_64* random = nullptr;             ///< Null unless training.
  std::optional<at::Generator> device_random{};  ///< For training on a GPU.

  [[nodiscard]] bool training() const { return random != nullptr; }
};

/// x · weight + bias, over the last dimension of x. The bias may be undefined.
Tensor linear(const Pass& pass, const Tensor& x, const Tensor& weight, const Tensor& bias = {});

/// [n][i][k] · [n][k][j].
Tensor batch_product(const Pass& pass, const Tensor& a, const Tensor& b);

/// See kernels::BiLstm for the shapes.
Tensor bilstm(const Pass& pass, const Tensor& x, const Tensor& weight, const Tensor& bias, bool sequence);

/// The same through the operator behind torch::nn::LSTM.
Tensor library_bilstm(const Tensor& x, const Tensor& weight, const Tensor& bias, bool sequence);

Tensor dropout(const Pass& pass, const Tensor& x);

struct BatchNorm {
  Tensor gain;
  Tensor shift;
  Tensor mean;  ///< Running averages, which are not trained.
  Tensor variance;
};

/// linear, batch normalisation, ReLU and dropout, for x of [rows][inputs]. Training updates the running
/// averages.
Tensor normalised_layer(const Pass& pass, const Tensor& x, const Tensor& weight, const Tensor& bias,
                        const BatchNorm& norm);

}  // namespace heliocast::nn
