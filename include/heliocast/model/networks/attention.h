#pragma once

#include "heliocast/model/networks/parameters.h"

namespace heliocast::model {

/// softmax(Q Kᵀ / √d) V, with Q = X Wq, K = M Wk and V = M Wv + b (Vaswani et al. 2017, section 3.2). Heads
/// are column slices of Q, K and V, each d wide. The queries X and the memory M are [batch][rows][width].
template <typename Pass>
class Attention {
 public:
  using Tensor = typename Pass::Tensor;

  Attention(Parameters<Pass>& parameters, const std::string& name, std::int64_t width, std::int64_t heads)
      : heads_(heads),
        query_(parameters.add(name + ".query", ParameterKind::kWeight, {width, width},
                              {.spread = 1 / std::sqrt(width)})),
        key_(parameters.add(name + ".key", ParameterKind::kWeight, {width, width},
                            {.spread = 1 / std::sqrt(width)})),
        value_(parameters, name + ".value", width, width) {}

  /// [batch][heads][queries][memory rows]. If `causal`, the queries are the memory's last rows and see no
  /// later one.
  [[nodiscard]] Tensor weights(const Pass& pass, const Tensor& queries, const Tensor& memory,
                               bool causal = false) const {
    Tensor scores = heads_ == 1 ? multiply(pass, linear(pass, queries, form(pass)), memory.transpose(1, 2))
                                : multiply(pass, split_heads(linear(pass, queries, query_)),
                                           split_heads(linear(pass, memory, key_)).transpose(1, 2)) *
                                      scale();
    const std::int64_t rows = queries.size(1);
    const std::int64_t columns = memory.size(1);
    if (causal && rows > 1) {
      scores = scores + causal_mask(pass, rows, columns);
    }
    return softmax(pass, scores).reshape({-1, heads_, rows, columns});
  }

  /// [batch][queries][width].
  [[nodiscard]] Tensor attend(const Pass& pass, const Tensor& queries, const Tensor& memory,
                              bool causal = false) const {
    const std::int64_t batch = queries.size(0);
    const std::int64_t rows = queries.size(1);
    const Tensor mixed =
        multiply(pass, weights(pass, queries, memory, causal).reshape({batch * heads_, rows, -1}),
                 split_heads(value_(pass, memory)));
    return mixed.reshape({batch, heads_, rows, -1}).transpose(1, 2).reshape({batch, rows, -1});
  }

  /// The mean of attend() over the queries, which are the memory's last rows: [batch][width]. The mean
  /// commutes with Wv, so only one row is projected.
  [[nodiscard]] Tensor pooled(const Pass& pass, const Tensor& queries, const Tensor& memory) const {
    if (heads_ == 1 && queries.size(1) == memory.size(1)) {
      return value_(pass, mean_attention(pass, memory, form(pass)));
    }
    const Tensor mixed =
        multiply(pass, weights(pass, queries, memory).mean(2), memory);  // [batch][heads][width]
    const Tensor slices =
        value_.weight.reshape({memory.size(2), heads_, -1}).transpose(0, 1);  // [heads][width][d]
    return multiply(pass, mixed.transpose(0, 1), slices).transpose(0, 1).reshape({memory.size(0), -1}) +
           value_.bias;
  }

 private:
  /// 1 / √d
  [[nodiscard]] double scale() const {
    return std::sqrt(static_cast<double>(heads_) / static_cast<double>(key_.size(0)));
  }

  /// With one head, Q Kᵀ / √d = X (Wq Wkᵀ / √d) Mᵀ needs one projection of the rows, not two.
  [[nodiscard]] Tensor form(const Pass& pass) const {
    return linear(pass, query_, key_.transpose(0, 1)) * scale();
  }

  /// [batch][rows][width] to [batch × heads][rows][d].
  [[nodiscard]] Tensor split_heads(const Tensor& x) const {
    return x.reshape({x.size(0), x.size(1), heads_, -1})
        .transpose(1, 2)
        .reshape({x.size(0) * heads_, x.size(1), -1});
  }

  /// −∞ where a query would see a later row, and otherwise 0.
  static Tensor causal_mask(const Pass& pass, std::int64_t rows, std::int64_t columns) {
    return filled(pass, {rows, columns}, [&](float* out) {
      for (std::int64_t index = 0; index < rows * columns; ++index) {
        out[index] = index % columns > index / columns + columns - rows ? -INFINITY : 0;
      }
    });
  }

  std::int64_t heads_;
  Tensor query_;
  Tensor key_;
  Dense<Pass> value_;
};

}  // namespace heliocast::model
