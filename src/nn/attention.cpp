#include "nn/attention.h"

#include <cmath>

#include <ATen/TensorOperators.h>

namespace heliocast::nn {

Attention::Attention(Parameters& parameters, const std::string& name, std::int64_t width, std::int64_t heads)
    : heads_(heads),
      query_(parameters.add(name + ".query", Parameters::Kind::kWeight, {width, width},
                            {.spread = 1 / std::sqrt(width)})),
      key_(parameters.add(name + ".key", Parameters::Kind::kWeight, {width, width},
                          {.spread = 1 / std::sqrt(width)})),
      value_(parameters, name + ".value", width, width) {}

Tensor Attention::split_heads(const Tensor& x) const {
  return x.view({x.size(0), x.size(1), heads_, -1}).transpose(1, 2).flatten(0, 1);
}

Tensor Attention::weights(const Pass& pass, const Tensor& queries, const Tensor& memory, bool causal) const {
  // With one head, Q Kᵀ = X (Wq Wkᵀ) Mᵀ needs one projection of the rows, not two.
  Tensor scores =
      heads_ == 1 ? batch_product(pass, linear(pass, queries, linear(pass, query_, key_.t())), memory.mT())
                  : batch_product(pass, split_heads(linear(pass, queries, query_)),
                                  split_heads(linear(pass, memory, key_)).mT());
  scores = scores * std::sqrt(static_cast<double>(heads_) / static_cast<double>(memory.size(2)));
  const std::int64_t rows = queries.size(1);
  const std::int64_t columns = memory.size(1);
  if (causal) {
    scores = scores + scores.new_full({rows, columns}, -INFINITY).triu_(columns - rows + 1);
  }
  return scores.softmax(-1).view({-1, heads_, rows, columns});
}

Tensor Attention::attend(const Pass& pass, const Tensor& queries, const Tensor& memory, bool causal) const {
  const Tensor mixed = batch_product(pass, weights(pass, queries, memory, causal).flatten(0, 1),
                                     split_heads(value_(pass, memory)));
  return mixed.view({queries.size(0), heads_, queries.size(1), -1}).transpose(1, 2).flatten(2);
}

Tensor Attention::pooled(const Pass& pass, const Tensor& queries, const Tensor& memory) const {
  const Tensor mixed =
      batch_product(pass, weights(pass, queries, memory).mean(2), memory);  // [batch][heads][width]
  const Tensor slices =
      value_.weight.view({memory.size(2), heads_, -1}).transpose(0, 1);  // [heads][width][d]
  return batch_product(pass, mixed.transpose(0, 1), slices).transpose(0, 1).flatten(1) + value_.bias;
}

}  // namespace heliocast::nn
