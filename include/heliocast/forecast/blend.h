#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "heliocast/core/forecast_set.h"
#include "heliocast/forecast/arrays.h"
#include "heliocast/forecast/forecaster.h"

namespace heliocast::forecast {

/// Learners of one kind, whose outputs are averaged.
struct Part {
  std::string name;
  std::vector<std::unique_ptr<Forecaster>> members;
};

/// One or two parts, weighted for each group of leads, with quantiles calibrated for each lead.
class Blend {
 public:
  /// Chooses the weights and calibrates the quantiles on the validation rows.
  static Arrays fit(std::span<const Part> parts, const features::WindowSet& windows,
                    const std::vector<double>& levels);

  /// Throws InputError if `arrays` are not what fit() gives.
  Blend(std::vector<Part> parts, const Arrays& arrays, std::size_t leads, std::vector<double> levels);

  /// Every lead of `issues`, in W/m²: `model`, and then, if asked for and there are several, each part.
  /// Forecasts lie between 0 and the interval's ceiling, and quantiles never cross.
  [[nodiscard]] std::vector<ForecastSet> forecast(const features::WindowSet& windows,
                                                  std::span<const std::size_t> issues, bool with_parts) const;

  /// Forecast minus observation for each pair, in W/m².
  [[nodiscard]] std::vector<float> errors(const features::WindowSet& windows,
                                          std::span<const features::Pair> pairs) const;

  /// In W/m². Each of `issues` must have a truth at lead 1.
  [[nodiscard]] double first_lead_rmse(const features::WindowSet& windows,
                                       std::span<const std::size_t> issues) const;

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  /// The first part's share.
  [[nodiscard]] const std::vector<float>& weights() const { return weights_; }

 private:
  std::vector<Part> parts_;
  std::vector<double> levels_;
  std::vector<float> weights_;  ///< [lead group]
  std::vector<float> shifts_;   ///< [lead − 1][level], in the target's units.
};

}  // namespace heliocast::forecast
