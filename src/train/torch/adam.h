#pragma once

#include <array>
#include <vector>

#include "train/torch/torch_network.h"

namespace heliocast::train {

/// Adam (Kingma and Ba 2015) with an L2 penalty on the weights, through LibTorch's fused operator.
class Adam {
 public:
  Adam(const model::Parameters<TorchPass>& parameters, double l2);

  /// One step down the gradient that `d_outputs` gives to `outputs`. The weights also lose the share `decay`,
  /// apart from the gradient (Loshchilov and Hutter 2019).
  void step(const Tensor& outputs, const Tensor& d_outputs, double learning_rate, double decay);

  [[nodiscard]] model::Arrays save() const;
  void restore(const model::Arrays& arrays);

 private:
  double l2_;
  std::size_t pieces_ = 1;   ///< Each weight is updated in so many pieces, side by side.
  std::size_t weights_ = 0;  ///< How many of the tensors get the L2 penalty. They come first.
  std::vector<Tensor> tensors_;
  std::vector<Tensor> means_;
  std::vector<Tensor> squares_;
  Tensor steps_;
};

}  // namespace heliocast::train
