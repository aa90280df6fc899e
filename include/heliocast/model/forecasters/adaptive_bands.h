#pragma once

#include <memory>

#include "heliocast/model/forecasters/forecaster.h"

namespace heliocast::model {

/// How far back AdaptiveBands looks at its own errors.
inline constexpr Seconds kAdaptationSpan = 35 * kDay;

/// Widens or narrows another forecaster's quantiles, by the factor under which its band would have held the
/// right share of the last weeks' readings. It replays a sample of those weeks' forecasts, so it keeps no
/// state, and a live forecast equals the same issue of a long series.
class AdaptiveBands : public Forecaster {
 public:
  /// `inner` must give at least two quantiles.
  explicit AdaptiveBands(std::unique_ptr<Forecaster> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] std::vector<ForecastAnswer> forecast(std::span<const ForecastRequest> requests,
                                                     bool with_parts) const override;
  [[nodiscard]] DayCorrelations day_correlations() const override { return inner_->day_correlations(); }

 private:
  std::unique_ptr<Forecaster> inner_;
};

}  // namespace heliocast::model
