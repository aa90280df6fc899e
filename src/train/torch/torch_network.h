#pragma once

#include "heliocast/model/networks/network_on.h"
#include "heliocast/train/device.h"
#include "train/torch/ops.h"

namespace heliocast::train {

/// A network on LibTorch's tensors: for training, and for forecasting on a GPU.
class TorchNetwork : public model::NetworkOn<TorchPass> {
 public:
  /// Starts afresh from `seed` if `stored` is empty.
  TorchNetwork(const model::Arrays& stored, const model::NetworkDesign& design, Device device,
               std::uint64_t seed);

  [[nodiscard]] std::vector<float> predict(const dataset::Batch& batch) const override;
  [[nodiscard]] std::size_t batch_windows(std::size_t leads) const override;

  [[nodiscard]] model::Arrays save() const;
  void restore(const model::Arrays& stored) const;
};

/// Copies the array `name`, which must have the tensor's shape, into it.
void copy_into(const Tensor& tensor, const model::Arrays& arrays, const std::string& name);

}  // namespace heliocast::train
