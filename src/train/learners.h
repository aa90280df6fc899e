#pragma once

// How each kind of learner is fitted. Each returns the arrays that the model stores.

#include "heliocast/model/config.h"
#include "heliocast/train/supervision.h"

namespace heliocast::train {

struct TrainedNetwork {
  model::Arrays arrays;  ///< From the epoch with the least validation error.
  std::vector<Epoch> curve;
};

TrainedNetwork train_network(const dataset::WindowSet& windows, const model::NetworkDesign& design,
                             const model::TrainingOptions& options, const LearnerJob& job);

/// Boosted trees from LightGBM, one forest for each group of leads, stopped on the validation rows.
model::Arrays train_trees(const dataset::WindowSet& windows, const model::TreeOptions& options,
                          const LearnerJob& job);

/// `continued` is `start` with more trees. This scales what those add by `share`.
model::Arrays shrink_added_trees(const model::Arrays& start, model::Arrays continued, double share);

/// Ridge regression for each group of leads, with the penalty chosen on the validation rows.
model::Arrays train_linear(const dataset::WindowSet& windows, const LearnerJob& job);

}  // namespace heliocast::train
