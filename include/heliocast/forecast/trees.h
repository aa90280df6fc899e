#pragma once

#include <memory>

#include "heliocast/forecast/forecaster.h"
#include "heliocast/forecast/training.h"

namespace heliocast::forecast {

/// The `trees` keys of docs/configuration.md.
struct TreeOptions {
  int rounds = 0;
  int leaves = 0;
  int min_examples = 0;
  double learning_rate = 0;
};

/// Boosted trees from LightGBM, one forest for each group of leads, stopped on the validation rows.
Arrays train_trees(const features::WindowSet& windows, const TreeOptions& options, const Lesson& lesson);

/// `continued` is `start` with more trees. This scales what those add by `share`.
Arrays shrink_added_trees(const Arrays& start, Arrays continued, double share);

/// Throws InputError if the arrays do not fit the inputs of `windows`, which may be empty.
std::unique_ptr<Forecaster> load_trees(const Arrays& arrays, const features::WindowSet& windows);

}  // namespace heliocast::forecast
