#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "heliocast/model/arrays.h"
#include "heliocast/model/forecasters/forecaster.h"
#include "heliocast/model/forecasters/learner.h"

namespace heliocast::model {

/// Learners of one kind, whose outputs are averaged.
struct BlendPart {
  std::string name;
  std::vector<std::unique_ptr<Learner>> members;
};

/// The parts' mean outputs for some pairs.
struct PartOutputs {
  std::vector<std::vector<float>> points;  ///< [part][pair]
  std::vector<float> spreads;              ///< [pair][level]. Zero if no member gives quantiles.

  /// `weight` is the first part's share.
  [[nodiscard]] float blended(std::size_t pair, float weight) const {
    return weight * points.front()[pair] + (1 - weight) * points.back()[pair];
  }
};

/// Runs every part on any number of pairs, within the caller's thread budget. Throws InputError if an output
/// is not finite.
PartOutputs run_parts(std::span<const BlendPart> parts, const dataset::WindowSet& windows,
                      std::span<const dataset::IssueLead> pairs, std::size_t levels);

/// One or two parts, weighted for each group of leads, with quantiles calibrated for each lead. Its forecasts
/// lie between 0 and the interval's ceiling, and its quantiles never cross.
class Blend : public Forecaster {
 public:
  /// `inputs` is an empty set with the model's layout. Throws InputError if `arrays` do not fit it.
  Blend(std::vector<BlendPart> parts, const Arrays& arrays, dataset::WindowSet inputs,
        std::vector<double> levels);

  /// The requests share their batches, so a fleet's live forecasts cost little more than one.
  [[nodiscard]] std::vector<ForecastAnswer> forecast(std::span<const ForecastRequest> requests,
                                                     bool with_parts) const override;

  /// Every lead of `issues`: the set `model`, and then any parts.
  [[nodiscard]] std::vector<ForecastSet> forecast(const dataset::WindowSet& windows,
                                                  std::span<const std::size_t> issues, bool with_parts) const;
  /// Makes its forecasts end after that many leads.
  void limit_leads(std::size_t leads) { leads_ = std::min(leads, inputs_.leads); }

  [[nodiscard]] DayCorrelations day_correlations() const override { return day_correlations_; }

  /// Forecast minus observation for each pair.
  [[nodiscard]] std::vector<float> errors(const dataset::Batch& batch) const;
  [[nodiscard]] std::vector<float> errors(const dataset::WindowSet& windows,
                                          std::span<const dataset::IssueLead> pairs) const;

  [[nodiscard]] const std::vector<BlendPart>& parts() const { return parts_; }
  /// The first part's share of the blend, for each group of leads.
  [[nodiscard]] const std::vector<float>& weights() const { return weights_; }

 private:
  /// Fills the sets for those of `issues` that are in `chunk`.
  void forecast_chunk(const dataset::WindowSet& windows, std::span<const std::size_t> issues, RowRange chunk,
                      std::vector<ForecastSet>& sets) const;

  std::vector<BlendPart> parts_;
  dataset::WindowSet inputs_;
  std::size_t leads_;
  std::vector<double> levels_;
  std::vector<float> weights_;  ///< [lead group]
  std::vector<float> shifts_;   ///< [basis][lead − 1][level], on the scale of the outputs.
  DayCorrelations day_correlations_ = kUsualDayCorrelations;
};

/// How many kinds of Basis a model's forecasts can have.
inline std::size_t basis_count(const dataset::InputLayout& layout) {
  return layout.weather.empty() ? 1 : kBasisNames.size();
}

/// The root mean square.
double rmse_of(std::span<const float> errors);

}  // namespace heliocast::model
