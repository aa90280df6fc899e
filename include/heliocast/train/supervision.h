#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "heliocast/model/arrays.h"
#include "heliocast/train/device.h"

namespace heliocast::train {

struct Epoch {
  std::string member;          ///< Which part of the model, such as `network 2`.
  int number = 0;              ///< From 1.
  double training_rmse = 0;    ///< W/m², over the training targets, weighted as in the loss.
  double validation_rmse = 0;  ///< Likewise, over the validation targets.
  double progress = 0;         ///< The share of the member's work that this report completes.
};

/// Called after each epoch, from any thread. False ends that member's training with its best weights so far.
using EpochCallback = std::function<bool(const Epoch&)>;

/// How the caller follows, stops and resumes training. Each may be empty, and is called from any thread.
struct Supervision {
  EpochCallback on_epoch;
  /// Progress of a learner that has no epochs: a line of text, and the share of its work that was just done.
  std::function<void(const std::string& status, double progress)> on_part;
  std::function<bool()> interrupted;  ///< Polled often. True ends training at once, with the best so far.
  /// Saves a member's training state. It is called every few seconds.
  std::function<void(const std::string& member, const model::Arrays& state)> save_state;
  /// Gives a member's saved state, or no arrays to start afresh.
  std::function<model::Arrays(const std::string& member)> load_state;

  [[nodiscard]] bool stopping() const { return interrupted && interrupted(); }
  [[nodiscard]] bool report(const Epoch& epoch) const { return !on_epoch || on_epoch(epoch); }
};

/// What every learner is told. Each returns the arrays that it stores, or none if it was stopped too soon.
struct LearnerJob {
  std::string member;
  std::uint64_t seed = 0;
  double sensor_dropout = 0;  ///< The share of training windows that lose some of their optional inputs.
  model::Arrays start;  ///< What the same learner stored earlier, to continue from. Empty to start afresh.
  Supervision supervision;
  Device device = Device::kCpu;
};

}  // namespace heliocast::train
