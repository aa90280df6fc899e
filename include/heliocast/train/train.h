#pragma once

#include <span>
#include <stdexcept>

#include "heliocast/model/model.h"
#include "heliocast/train/supervision.h"

namespace heliocast::train {

struct TrainOptions {
  Period period;  ///< The rows to use. `split` divides them.
  Device device = Device::kCpu;
  Supervision supervision;
  const model::Model* start = nullptr;  ///< A model to continue from. Its inputs and scalers are kept.
};

struct Trained {
  model::Model model;
  std::vector<Epoch> curve;    ///< The learning curve of the first network. Empty without a network.
  double validation_rmse = 0;  ///< Daytime, at lead 1, in W/m².
  /// With TrainOptions::start: how far the model moved from it towards what was trained, from 0 to 1.
  double step = 1;
};

/// Training was stopped before any learner had a result.
struct NothingLearned : std::runtime_error {
  NothingLearned() : std::runtime_error("training was stopped before anything was learned") {}
};

/// Uses the caller's thread budget, and gives the same bytes with any. Safe to call from several threads.
Trained train_model(const model::Config& config, std::span<const io::Reading> sites,
                    const TrainOptions& options);

/// Where the last `fraction` of the sites' rows in `period` starts: the rows that `split.test` keeps from
/// training. It is one moment for all of them, so that no site is trained on the days that test another.
Time test_start(std::span<const io::Reading> sites, Period period, double fraction);

}  // namespace heliocast::train
