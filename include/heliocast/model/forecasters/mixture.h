#pragma once

#include <memory>

#include "heliocast/model/arrays.h"
#include "heliocast/model/forecasters/forecaster.h"

namespace heliocast::model {

/// The name of the array that holds the learners' share of a Mixture, [Basis][group of leads].
inline constexpr const char* kMixtureWeights = "mixture/weights";

/// A weighted mean of a model's own learners and of its prior, which needs no training.
class Mixture : public Forecaster {
 public:
  /// The prior must answer every issue. Throws InputError if `arrays` lack weights for that many leads.
  Mixture(std::unique_ptr<Forecaster> own, std::unique_ptr<Forecaster> prior, const Arrays& arrays,
          std::size_t leads);

  /// With `with_parts`, a pretrained prior's forecasts are the set `global`.
  [[nodiscard]] std::vector<ForecastAnswer> forecast(std::span<const ForecastRequest> requests,
                                                     bool with_parts) const override;
  [[nodiscard]] DayCorrelations day_correlations() const override;

 private:
  void mix(ForecastSet& own, const ForecastSet& prior) const;

  std::unique_ptr<Forecaster> own_;
  std::unique_ptr<Forecaster> prior_;
  std::size_t groups_;
  std::vector<float> weights_;
};

}  // namespace heliocast::model
