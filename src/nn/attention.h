#pragma once

#include "nn/parameters.h"

namespace heliocast::nn {

/// softmax(Q Kᵀ / √d) V, with Q = X Wq, K = M Wk and V = M Wv + b (Vaswani et al. 2017, section 3.2). Heads
/// are column slices of Q, K and V, each d wide. The queries X and the memory M are [batch][rows][width].
class Attention {
 public:
  Attention(Parameters& parameters, const std::string& name, std::int64_t width, std::int64_t heads);

  /// [batch][heads][queries][memory rows]. If `causal`, the queries are the memory's last rows and see no
  /// later one.
  [[nodiscard]] Tensor weights(const Pass& pass, const Tensor& queries, const Tensor& memory,
                               bool causal = false) const;

  /// [batch][queries][width].
  [[nodiscard]] Tensor attend(const Pass& pass, const Tensor& queries, const Tensor& memory,
                              bool causal = false) const;

  /// The mean of attend() over the queries, [batch][width]. The mean commutes with Wv, so only one row is
  /// projected.
  [[nodiscard]] Tensor pooled(const Pass& pass, const Tensor& queries, const Tensor& memory) const;

 private:
  /// [batch][rows][width] to [batch × heads][rows][d].
  [[nodiscard]] Tensor split_heads(const Tensor& x) const;

  std::int64_t heads_;
  Tensor query_;
  Tensor key_;
  Dense value_;
};

}  // namespace heliocast::nn
