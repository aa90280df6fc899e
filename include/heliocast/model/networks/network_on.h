#pragma once

#include <fmt/ranges.h>

#include "heliocast/model/networks/network.h"
#include "heliocast/model/networks/recurrent.h"
#include "heliocast/model/networks/transformer.h"

namespace heliocast::model {

inline kernels::Precision precision_of(const NetworkOptions& options) {
  return options.float32 ? kernels::Precision::kFloat32 : kernels::Precision::kAuto;
}

/// A network of any architecture, on one kind of pass.
template <typename Pass>
class NetworkOn : public Network {
 public:
  /// Starts afresh from `seed` if `stored` is empty.
  NetworkOn(const Pass& pass, const Arrays& stored, const NetworkDesign& design, std::uint64_t seed)
      : pass_(pass), outputs_(1 + std::ssize(design.levels)), parameters_(pass, stored, seed) {
    if (design.options.architecture == Architecture::kTransformer) {
      layers_ = std::make_unique<Transformer<Pass>>(parameters_, design.options, design.widths, outputs_);
    } else {
      layers_ = std::make_unique<Recurrent<Pass>>(parameters_, design.options, design.widths, outputs_);
    }
  }

  [[nodiscard]] std::vector<float> predict(const dataset::Batch& batch) const override {
    const kernels::FlushDenormals flush;
    return to_array(pass_, forward(pass_, batch)).values;
  }

  [[nodiscard]] Array attention(const dataset::Batch& batch) const override {
    const auto weights = layers_->attention(pass_, batch);
    return weights.defined() ? to_array(pass_, weights) : Array();
  }

  [[nodiscard]] std::size_t outputs() const override { return outputs_; }

  [[nodiscard]] std::vector<LayerSummary> layers() const override {
    std::vector<LayerSummary> summaries;
    for (const auto& [name, kind, shape, tensor] : parameters_.entries()) {
      const std::size_t dot = name.find('.');
      if (summaries.empty() || summaries.back().name != name.substr(0, dot)) {
        summaries.push_back({.name = name.substr(0, dot)});
      }
      if (LayerSummary& layer = summaries.back(); kind != ParameterKind::kStatistic) {
        layer.shapes += fmt::format("{}{} {}", layer.shapes.empty() ? "" : ", ", name.substr(dot + 1),
                                    fmt::join(shape, "x"));
        layer.parameters += tensor.numel();
      }
    }
    return summaries;
  }

  [[nodiscard]] typename Pass::Tensor forward(const Pass& pass, const dataset::Batch& batch) const {
    return layers_->forward(pass, batch);
  }
  [[nodiscard]] const Parameters<Pass>& arrays() const { return parameters_; }
  /// A pass for forecasting. Training adds its random numbers to it.
  [[nodiscard]] const Pass& pass() const { return pass_; }

 private:
  Pass pass_;
  std::int64_t outputs_;
  Parameters<Pass> parameters_;
  std::unique_ptr<Layers<Pass>> layers_;
};

}  // namespace heliocast::model
