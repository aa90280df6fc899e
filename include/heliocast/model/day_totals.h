#pragma once

#include <array>
#include <vector>

#include "heliocast/core/forecast_block.h"

namespace heliocast::model {

/// By Basis, how strongly the errors of one day's hours go together, from 0 to 1.
using DayCorrelations = std::array<float, kBasisNames.size()>;
/// For a forecaster that has fitted none.
inline constexpr DayCorrelations kUsualDayCorrelations{0.45F, 0.6F, 0.45F, 0.6F};

/// The sum of one issue's forecasts over some leads, in the forecasts' unit.
struct LeadSum {
  /// `leads` must not be empty.
  LeadSum(const ForecastSet& set, std::size_t issue, RowRange leads, Seconds step);

  double total = 0;
  /// By level, the sum of the quantiles less `total`. It would be the total's own if all hours erred alike.
  std::vector<double> spreads;
  double hours = 1;  ///< How many hours of equal uncertainty the leads amount to.
  Basis basis{};     ///< That of most of the light.

  /// The total's quantiles. Errors partly cancel, so they are closer together than sums of quantiles are.
  [[nodiscard]] std::vector<double> quantiles(const DayCorrelations& correlations) const;
  /// The correlation under which the quantile of level number `level` would be `value`.
  [[nodiscard]] double correlation_for(std::size_t level, double value) const;
};

}  // namespace heliocast::model
