#pragma once

#include <span>
#include <vector>

#include "heliocast/dataset/batch.h"

namespace heliocast::model {

/// A trained network, trees or linear model. A Blend turns the outputs of learners into forecasts.
class Learner {
 public:
  virtual ~Learner() = default;

  /// [pair][outputs()], on the scale that dataset::Interval describes. A pair's result does not depend on the
  /// other pairs.
  [[nodiscard]] virtual std::vector<float> predict(const dataset::Batch& batch) const = 0;

  /// The first output is the point forecast. Any others are each quantile's distance from it.
  [[nodiscard]] virtual std::size_t outputs() const { return 1; }
  [[nodiscard]] virtual std::size_t parameters() const = 0;
  /// How many windows a batch should have. By default, its work fits a core's cache.
  [[nodiscard]] virtual std::size_t batch_windows(std::size_t leads) const;
};

/// The outputs for any number of pairs, in batches, on the caller's thread budget.
std::vector<float> predict_all(const Learner& learner, const dataset::WindowSet& windows,
                               std::span<const dataset::IssueLead> pairs);

/// Neighbouring leads that share trees, a linear model and a blend weight: 1, 2, 3-4, 5-8, 9-16 and so on.
std::size_t lead_group(std::size_t lead);

}  // namespace heliocast::model
