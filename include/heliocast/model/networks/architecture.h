#pragma once

#include "heliocast/dataset/batch.h"

namespace heliocast::model {

/// The layers between a batch and its outputs. They hold handles to the arrays of a Parameters. Each
/// architecture is written once, and compiled for two kinds of `Pass`: PlainPass forecasts, and the trainer's
/// has gradients and runs on a GPU.
template <typename Pass>
class Layers {
 public:
  using Tensor = typename Pass::Tensor;

  virtual ~Layers() = default;

  /// [pair][output]
  [[nodiscard]] virtual Tensor forward(const Pass& pass, const dataset::Batch& batch) const = 0;
  /// The self-attention weights over the window, [window][head][row][row]. Undefined without attention.
  [[nodiscard]] virtual Tensor attention(const Pass& pass, const dataset::Batch& batch) const = 0;
};

}  // namespace heliocast::model
