#pragma once

// The examples that trees and the linear model are fitted on.

#include <functional>

#include "heliocast/model/forecasters/tabular.h"
#include "heliocast/train/supervision.h"

namespace heliocast::train {

/// The examples of one group of leads and one role.
struct ExampleTable {
  std::size_t width = 0;
  std::vector<float> rows;     ///< [example][width]
  std::vector<float> targets;  ///< The outputs that would be right.
  std::vector<float> weights;  ///< The square of the target's scale, in kW/m², so that the loss is in W/m².

  [[nodiscard]] std::size_t size() const { return targets.size(); }
};

/// Fits one group's array on its examples, and returns it.
using GroupFit = std::function<model::Array(std::size_t group, const ExampleTable& training,
                                            const ExampleTable& validation)>;

/// Fits the groups side by side. With `earlier`, the targets are what that model leaves unexplained.
model::Arrays fit_groups(const dataset::WindowSet& windows, const LearnerJob& job,
                         const model::Tabular* earlier, const GroupFit& fit);

}  // namespace heliocast::train
