#pragma once

#include "heliocast/nn/network.h"
#include "nn/architecture.h"

namespace heliocast::nn {

class TorchNetwork : public Network {
 public:
  /// Starts afresh from `seed` if `stored` is empty.
  TorchNetwork(const forecast::Arrays& stored, const features::WindowSet& windows, const Design& design,
               std::uint64_t seed);

  [[nodiscard]] std::vector<float> predict(const features::WindowSet& windows,
                                           std::span<const features::Pair> pairs) const override;
  [[nodiscard]] std::size_t outputs() const override { return outputs_; }
  [[nodiscard]] std::size_t parameters() const override;
  [[nodiscard]] std::vector<Layer> layers() const override;
  [[nodiscard]] std::vector<float> attention_map(const features::WindowSet& windows,
                                                 std::span<const std::size_t> issues) const override;

  [[nodiscard]] std::vector<float> predict(const Resident& data, std::span<const features::Pair> pairs) const;
  [[nodiscard]] Tensor forward(const Pass& pass, const Batch& batch) const {
    return layers_->forward(pass, batch);
  }
  [[nodiscard]] const Parameters& arrays() const { return parameters_; }
  /// A pass for forecasting. Training adds its random numbers to it.
  [[nodiscard]] const Pass& pass() const { return pass_; }
  [[nodiscard]] at::Device device() const { return device_; }

 private:
  at::Device device_;
  Pass pass_;
  std::size_t outputs_;
  Parameters parameters_;
  std::unique_ptr<Layers> layers_;
};

}  // namespace heliocast::nn
