#pragma once

#include <optional>

#include <fmt/format.h>

#include "heliocast/kernels/kernels.h"
#include "heliocast/model/networks/architecture.h"
#include "heliocast/model/networks/attention.h"
#include "heliocast/model/networks/inputs.h"
#include "heliocast/model/networks/options.h"

namespace heliocast::model {

/// A fully connected layer, batch normalisation, ReLU and dropout, for x of [rows][inputs].
template <typename Pass, typename Tensor>
Tensor normalised_layer(const Pass& pass, const Tensor& x, const Tensor& weight, const Tensor& bias,
                        const BatchNorm<Tensor>& norm) {
  if constexpr (Pass::kCanTrain) {
    if (pass.training()) {
      return normalise_batch(pass, linear(pass, x, weight, bias), norm);
    }
  }
  // With fixed statistics, the normalisation folds into the weights.
  const Tensor slope = norm.gain / (norm.variance + kernels::kNormEpsilon).sqrt();
  return linear(pass, x, weight * slope, (bias - norm.mean) * slope + norm.shift).relu_();
}

/// A convolution over time with same padding, then batch normalisation, ReLU and dropout.
template <typename Pass>
class Convolution {
 public:
  using Tensor = typename Pass::Tensor;

  /// The weights start as in He et al. (2015).
  Convolution(Parameters<Pass>& parameters, std::int64_t inputs, std::int64_t filters, std::int64_t kernel)
      : weight_(parameters.add(
            "convolution.weight", ParameterKind::kWeight, {kernel, inputs, filters},
            {.spread = std::sqrt(2.0 / static_cast<double>(kernel * inputs)), .normal = true})),
        bias_(parameters.add("convolution.bias", ParameterKind::kBias, {filters}, {})),
        norm_{parameters.add("batch_norm.gain", ParameterKind::kBias, {filters}, {.value = 1}),
              parameters.add("batch_norm.shift", ParameterKind::kBias, {filters}, {}),
              parameters.add("batch_norm.mean", ParameterKind::kStatistic, {filters}, {}),
              parameters.add("batch_norm.variance", ParameterKind::kStatistic, {filters}, {.value = 1})} {}

  Tensor operator()(const Pass& pass, const dataset::Batch& batch) const {
    const Tensor patches = history_tensor(pass, batch, weight_.size(0));
    return normalised_layer(pass, patches.reshape({-1, patches.size(2)}),
                            weight_.reshape({-1, weight_.size(2)}), bias_, norm_)
        .reshape({patches.size(0), patches.size(1), -1});
  }

 private:
  Tensor weight_;
  Tensor bias_;
  BatchNorm<Tensor> norm_;
};

/// A bidirectional LSTM's arrays.
template <typename Pass>
struct BiLstmLayer {
  using Tensor = typename Pass::Tensor;

  BiLstmLayer(Parameters<Pass>& parameters, const std::string& name, std::int64_t inputs, std::int64_t units)
      : weight(parameters.add(name + ".weight", ParameterKind::kWeight, {2, inputs + units, 4 * units},
                              {.spread = 1 / std::sqrt(units)})),
        bias(parameters.add(name + ".bias", ParameterKind::kBias, {2, 4 * units},
                            {.spread = 1 / std::sqrt(units)})) {}

  /// Every row's state if `sequence`, and otherwise each direction's last.
  Tensor operator()(const Pass& pass, const Tensor& x, bool sequence) const {
    return bilstm(pass, x, weight, bias, sequence);
  }

  Tensor weight;
  Tensor bias;
};

/// A BiLSTM that reads the weather runs along the leads. Its state at each lead goes into the first dense
/// layer.
template <typename Pass>
class RunReader {
 public:
  using Tensor = typename Pass::Tensor;

  RunReader(Parameters<Pass>& parameters, const NetworkOptions& options, InputWidths widths)
      : bilstm_(parameters, "run_bilstm", widths.weather, options.run_units),
        projection_(parameters.add("run_bilstm.projection", ParameterKind::kWeight,
                                   {2 * options.run_units, options.dense},
                                   {.spread = 1 / std::sqrt(2 * options.run_units)})) {}

  /// [pair][dense]
  Tensor operator()(const Pass& pass, const dataset::Batch& batch) const {
    std::vector<std::int64_t> rows(batch.pairs.size());
    for (std::size_t pair = 0; pair < rows.size(); ++pair) {
      rows[pair] = static_cast<std::int64_t>(batch.weather_row(pair));
    }
    const Tensor states = bilstm_(pass, weather_tensor(pass, batch), true);
    return linear(pass, take_rows(pass, states.reshape({-1, states.size(2)}), rows), projection_);
  }

 private:
  BiLstmLayer<Pass> bilstm_;
  Tensor projection_;
};

/// Dense layers that every lead shares. The first one's product with the state is computed once for a window.
template <typename Pass>
class DenseHead {
 public:
  using Tensor = typename Pass::Tensor;

  DenseHead(Parameters<Pass>& parameters, const NetworkOptions& options, InputWidths widths,
            std::int64_t outputs)
      : recent_rows_(options.recent_rows) {
    layers_.emplace_back(parameters, "dense1",
                         2 * options.units + widths.context + recent_rows_ * widths.history, options.dense);
    if (widths.ahead > 0) {
      ahead_ = parameters.add("dense1.ahead", ParameterKind::kWeight, {widths.ahead, options.dense},
                              {.spread = 1 / std::sqrt(widths.ahead)});
    }
    for (std::int64_t layer = 2; layer <= options.dense_layers; ++layer) {
      layers_.emplace_back(parameters, fmt::format("dense{}", layer), options.dense, options.dense);
    }
    layers_.emplace_back(parameters, "output", options.dense, outputs);
    if (widths.weather > 0 && options.run_units > 0) {
      run_reader_.emplace(parameters, options, widths);
    }
  }

  Tensor operator()(const Pass& pass, const Tensor& state, const dataset::Batch& batch) const {
    const Tensor known =
        join(pass, {state, context_tensor(pass, batch), recent_tensor(pass, batch, recent_rows_)});
    Tensor x = to_pairs(pass, batch, layers_[0](pass, known));
    if (batch.weather.columns > 0) {
      x = x * history_weights(pass, batch, x.size(1));
    }
    if (ahead_.defined()) {
      x = x + linear(pass, ahead_tensor(pass, batch), ahead_);
    }
    if (run_reader_) {
      x = x + (*run_reader_)(pass, batch);
    }
    for (const Dense<Pass>& layer : std::span(layers_).subspan(1)) {
      x = layer(pass, x.relu_());
    }
    return x;
  }

 private:
  std::int64_t recent_rows_;
  std::vector<Dense<Pass>> layers_;
  Tensor ahead_;
  std::optional<RunReader<Pass>> run_reader_;
};

/// Convolution, BiLSTM, self-attention and dense layers. The first and third are optional.
template <typename Pass>
class Recurrent : public Layers<Pass> {
 public:
  using Tensor = typename Pass::Tensor;

  Recurrent(Parameters<Pass>& parameters, const NetworkOptions& options, InputWidths widths,
            std::int64_t outputs)
      : options_(options) {
    if (options.filters > 0) {
      convolution_.emplace(parameters, widths.history, options.filters, options.kernel);
    }
    bilstm_.emplace(parameters, "bilstm", convolution_ ? options.filters : widths.history, options.units);
    if (options.attention) {
      attention_.emplace(parameters, "attention", 2 * options.units, options.heads);
    }
    head_.emplace(parameters, options, widths, outputs);
  }

  [[nodiscard]] Tensor forward(const Pass& pass, const dataset::Batch& batch) const override {
    const Tensor states = encode(pass, batch);
    return (*head_)(pass, dropout(pass, attention_ ? pool(pass, states) : states), batch);
  }

  [[nodiscard]] Tensor attention(const Pass& pass, const dataset::Batch& batch) const override {
    if (!attention_) {
      return {};
    }
    const Tensor states = encode(pass, batch);
    return attention_->weights(pass, states, states);
  }

 private:
  /// Every row's state for attention, and otherwise each direction's last.
  [[nodiscard]] Tensor encode(const Pass& pass, const dataset::Batch& batch) const {
    return (*bilstm_)(pass, convolution_ ? (*convolution_)(pass, batch) : history_tensor(pass, batch),
                      attention_.has_value());
  }

  [[nodiscard]] Tensor pool(const Pass& pass, const Tensor& states) const {
    const Tensor queries =
        options_.pooling == Pooling::kLast ? states.narrow(1, states.size(1) - 1, 1) : states;
    const Tensor pooled = attention_->pooled(pass, queries, states);
    return options_.residual ? pooled + queries.mean(1) : pooled;
  }

  NetworkOptions options_;
  std::optional<Convolution<Pass>> convolution_;
  std::optional<BiLstmLayer<Pass>> bilstm_;
  std::optional<Attention<Pass>> attention_;
  std::optional<DenseHead<Pass>> head_;
};

}  // namespace heliocast::model
