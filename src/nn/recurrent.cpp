#include <cmath>
#include <optional>

#include <ATen/TensorOperators.h>
#include <ATen/ops/constant_pad_nd.h>
#include <fmt/format.h>

#include "nn/architecture.h"
#include "nn/attention.h"

namespace heliocast::nn {
namespace {

using Kind = Parameters::Kind;

/// A convolution over time with same padding, then batch normalisation, ReLU and dropout.
class Convolution {
 public:
  Convolution(Parameters& parameters, std::int64_t inputs, std::int64_t filters, std::int64_t kernel)
      : weight_(parameters.add(
            "convolution.weight", Kind::kWeight, {kernel, inputs, filters},
            {.spread = std::sqrt(2.0 / static_cast<double>(kernel * inputs)), .normal = true})),  // He.
        bias_(parameters.add("convolution.bias", Kind::kBias, {filters}, {})),
        norm_{parameters.add("batch_norm.gain", Kind::kBias, {filters}, {.value = 1}),
              parameters.add("batch_norm.shift", Kind::kBias, {filters}, {}),
              parameters.add("batch_norm.mean", Kind::kStatistic, {filters}, {}),
              parameters.add("batch_norm.variance", Kind::kStatistic, {filters}, {.value = 1})} {}

  Tensor operator()(const Pass& pass, const Tensor& x) const {
    const std::int64_t kernel = weight_.size(0);
    const Tensor padded = at::constant_pad_nd(x, {0, 0, (kernel - 1) / 2, kernel / 2});
    const Tensor patches =
        padded.as_strided({x.size(0), x.size(1), kernel * x.size(2)}, padded.strides()).flatten(0, 1);
    return normalised_layer(pass, patches, weight_.flatten(0, 1), bias_, norm_)
        .view({x.size(0), x.size(1), -1});
  }

 private:
  Tensor weight_;
  Tensor bias_;
  BatchNorm norm_;
};

/// Dense layers that every lead shares. The first one's product with the state is computed once for a window.
class Head {
 public:
  Head(Parameters& parameters, const NetworkOptions& options, Widths widths, std::int64_t outputs) {
    layers_.emplace_back(parameters, "dense1", 2 * options.units + widths.context, options.dense);
    if (widths.ahead > 0) {
      ahead_ = parameters.add("dense1.ahead", Kind::kWeight, {widths.ahead, options.dense},
                              {.spread = 1 / std::sqrt(widths.ahead)});
    }
    for (std::int64_t layer = 2; layer <= options.dense_layers; ++layer) {
      layers_.emplace_back(parameters, fmt::format("dense{}", layer), options.dense, options.dense);
    }
    layers_.emplace_back(parameters, "output", options.dense, outputs);
  }

  Tensor operator()(const Pass& pass, const Tensor& state, const Batch& batch) const {
    Tensor x = batch.to_pairs(layers_[0](pass, join({state, batch.context()})));
    if (ahead_.defined()) {
      x = x + linear(pass, batch.ahead(), ahead_);
    }
    for (const Dense& layer : std::span(layers_).subspan(1)) {
      x = layer(pass, x.relu_());
    }
    return x;
  }

 private:
  std::vector<Dense> layers_;
  Tensor ahead_;
};

class Recurrent : public Layers {
 public:
  Recurrent(Parameters& parameters, const NetworkOptions& options, Widths widths, std::int64_t outputs)
      : options_(options) {
    if (options.filters > 0) {
      convolution_.emplace(parameters, widths.history, options.filters, options.kernel);
    }
    const std::int64_t inputs = convolution_ ? options.filters : widths.history;
    const Parameters::Start start{.spread = 1 / std::sqrt(options.units)};
    weight_ =
        parameters.add("bilstm.weight", Kind::kWeight, {2, inputs + options.units, 4 * options.units}, start);
    bias_ = parameters.add("bilstm.bias", Kind::kBias, {2, 4 * options.units}, start);
    if (options.attention) {
      attention_.emplace(parameters, "attention", 2 * options.units, options.heads);
    }
    head_.emplace(parameters, options, widths, outputs);
  }

  [[nodiscard]] Tensor forward(const Pass& pass, const Batch& batch) const override {
    const Tensor states = encode(pass, batch);
    return (*head_)(pass, dropout(pass, attention_ ? pool(pass, states) : states), batch);
  }

  [[nodiscard]] Tensor attention(const Pass& pass, const Batch& batch) const override {
    if (!attention_) {
      return {};
    }
    const Tensor states = encode(pass, batch);
    return attention_->weights(pass, states, states);
  }

 private:
  /// Every row's state for attention, and otherwise each direction's last.
  [[nodiscard]] Tensor encode(const Pass& pass, const Batch& batch) const {
    const Tensor rows = batch.history();
    return bilstm(pass, convolution_ ? (*convolution_)(pass, rows) : rows, weight_, bias_,
                  attention_.has_value());
  }

  [[nodiscard]] Tensor pool(const Pass& pass, const Tensor& states) const {
    const Tensor queries = options_.pooling == Pooling::kLast ? states.slice(1, -1) : states;
    const Tensor pooled = attention_->pooled(pass, queries, states);
    return options_.residual ? pooled + queries.mean(1) : pooled;
  }

  NetworkOptions options_;
  std::optional<Convolution> convolution_;
  Tensor weight_;
  Tensor bias_;
  std::optional<Attention> attention_;
  std::optional<Head> head_;
};

}  // namespace

std::unique_ptr<Layers> make_recurrent(Parameters& parameters, const NetworkOptions& options, Widths widths,
                                       std::int64_t outputs) {
  return std::make_unique<Recurrent>(parameters, options, widths, outputs);
}

}  // namespace heliocast::nn
