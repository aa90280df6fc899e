#pragma once

// What trees and the linear model share: one flat row of numbers for a pair, and one model for a group of
// leads.

#include <functional>
#include <span>
#include <vector>

#include "heliocast/forecast/forecaster.h"
#include "heliocast/forecast/training.h"

namespace heliocast::forecast {

std::size_t row_width(const features::WindowSet& windows);

/// The examples of one group of leads and one role.
struct Table {
  std::size_t width = 0;
  std::vector<float> rows;     ///< [example][width]
  std::vector<float> targets;  ///< In the target's units.
  std::vector<float> weights;  ///< The square of the target's scale, in kW/m², so that the loss is in W/m².

  [[nodiscard]] std::size_t size() const { return targets.size(); }
};

class Tabular : public Forecaster {
 public:
  [[nodiscard]] std::vector<float> predict(const features::WindowSet& windows,
                                           std::span<const features::Pair> pairs) const final;

  /// Adds one group's output for each of the rows to `outputs`.
  virtual void add_outputs(std::size_t group, const float* rows, std::span<float> outputs) const = 0;
};

/// Fits one group's array on its examples, and returns it.
using GroupFit = std::function<Array(std::size_t group, const Table& training, const Table& validation)>;

/// Fits the groups side by side. With `earlier`, the targets are what that model leaves unexplained.
Arrays fit_groups(const features::WindowSet& windows, const Lesson& lesson, const Tabular* earlier,
                  const GroupFit& fit);

std::string group_name(std::size_t group);

}  // namespace heliocast::forecast
