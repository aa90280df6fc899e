#include "train/torch/adam.h"

#include <ATen/Parallel.h>
#include <ATen/ops/_foreach_mul.h>
#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>
#include <fmt/format.h>
#include <torch/csrc/autograd/autograd.h>
#include <algorithm>

namespace heliocast::train {

Adam::Adam(const model::Parameters<TorchPass>& parameters, double l2) : l2_(l2) {
  for (const auto kind : {model::ParameterKind::kWeight, model::ParameterKind::kBias}) {
    weights_ = tensors_.size();
    for (const auto& entry : parameters.entries()) {
      if (entry.kind == kind) {
        tensors_.push_back(entry.tensor);
        means_.push_back(at::zeros_like(entry.tensor));
        squares_.push_back(at::zeros_like(entry.tensor));
      }
    }
  }
  steps_ = means_[0].new_zeros({});
  constexpr std::int64_t kWorthSharing = 1 << 16;
  const auto is_large = [](const Tensor& tensor) {
    return tensor.is_cpu() && tensor.numel() >= kWorthSharing;
  };
  pieces_ = std::ranges::any_of(tensors_, is_large) ? 2 : 1;
}

void Adam::step(const Tensor& outputs, const Tensor& d_outputs, double learning_rate, double decay) {
  // On a GPU, autograd's thread warns if its first call is to cuBLAS, and not one that gives it a CUDA
  // context.
  const Tensor root = outputs.is_cpu() ? outputs : outputs.mul(1);
  std::vector<Tensor> gradients = torch::autograd::grad({root}, tensors_, {d_outputs});
  for (Tensor& gradient : gradients) {
    gradient = gradient.contiguous();  // The fused operator reads plain memory.
  }
  const c10::NoGradGuard no_gradients;
  steps_.add_(1);
  // `part` picks the same piece of each of the lists' tensors.
  const auto update = [&](const auto& part, double l2) {
    const std::vector<Tensor> values = part(tensors_);
    at::_fused_adam_(values, part(gradients), part(means_), part(squares_), {},
                     std::vector(values.size(), steps_), learning_rate, /*beta1=*/0.9, /*beta2=*/0.999, l2,
                     /*eps=*/1e-8, /*amsgrad=*/false, /*maximize=*/false);
  };
  if (decay > 0) {
    at::_foreach_mul_(at::TensorList(tensors_).slice(0, weights_), 1 - decay);
  }
  kernels::run_tasks(pieces_, [&](std::size_t piece) {
    const c10::NoGradGuard in_this_thread;
    at::init_num_threads();
    update(
        [&](const std::vector<Tensor>& all) {
          std::vector<Tensor> parts = at::TensorList(all).slice(0, weights_).vec();
          for (Tensor& part : parts) {
            part = pieces_ == 1 ? part
                                : part.view(-1).slice(0, part.numel() * piece / pieces_,
                                                      part.numel() * (piece + 1) / pieces_);
          }
          return parts;
        },
        l2_);
  });
  update([&](const std::vector<Tensor>& all) { return at::TensorList(all).slice(weights_).vec(); }, 0);
}

model::Arrays Adam::save() const {
  model::Arrays arrays{{"steps", to_array({}, steps_)}};
  for (std::size_t index = 0; index < tensors_.size(); ++index) {
    arrays[fmt::format("mean{}", index)] = to_array({}, means_[index]);
    arrays[fmt::format("square{}", index)] = to_array({}, squares_[index]);
  }
  return arrays;
}

void Adam::restore(const model::Arrays& arrays) {
  copy_into(steps_, arrays, "steps");
  for (std::size_t index = 0; index < tensors_.size(); ++index) {
    copy_into(means_[index], arrays, fmt::format("mean{}", index));
    copy_into(squares_[index], arrays, fmt::format("square{}", index));
  }
}

}  // namespace heliocast::train
