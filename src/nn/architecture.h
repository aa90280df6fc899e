#pragma once

#include <memory>

#include "heliocast/nn/options.h"
#include "nn/batch.h"
#include "nn/parameters.h"

namespace heliocast::nn {

/// The layers between a batch and its outputs. They hold handles to the arrays of a Parameters.
class Layers {
 public:
  virtual ~Layers() = default;

  /// [pair][output]
  [[nodiscard]] virtual Tensor forward(const Pass& pass, const Batch& batch) const = 0;
  /// The self-attention weights over the window, [window][head][row][row]. Undefined without attention.
  [[nodiscard]] virtual Tensor attention(const Pass& pass, const Batch& batch) const = 0;
};

/// Convolution, BiLSTM, self-attention and dense layers. The first and third are optional.
std::unique_ptr<Layers> make_recurrent(Parameters& parameters, const NetworkOptions& options, Widths widths,
                                       std::int64_t outputs);

}  // namespace heliocast::nn
