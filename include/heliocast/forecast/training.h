#pragma once

#include <functional>
#include <string>

namespace heliocast::forecast {

enum class Device { kCpu, kCuda };

struct Epoch {
  std::string member;          ///< Which part of the model, such as `network 2`.
  int number = 0;              ///< From 1.
  double training_rmse = 0;    ///< W/m², over the training targets, weighted as in the loss.
  double validation_rmse = 0;  ///< Likewise, over the validation targets.
  double progress = 0;         ///< The share of the member's work that this report completes.
};

/// Called after each epoch, from any thread. False ends that member's training with its best weights so far.
using EpochCallback = std::function<bool(const Epoch&)>;

}  // namespace heliocast::forecast
