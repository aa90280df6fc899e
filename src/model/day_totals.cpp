#include "heliocast/model/day_totals.h"

#include <algorithm>
#include <cmath>

namespace heliocast::model {

LeadSum::LeadSum(const ForecastSet& set, std::size_t issue, RowRange leads, Seconds step)
    : spreads(set.levels.size()) {
  std::array<double, kBasisNames.size()> light{};
  double widths = 0;
  double squares = 0;
  for (std::size_t index = set.at(issue, leads.first); index < set.at(issue, leads.end); ++index) {
    const float value = set.values[index];
    const std::span quantiles = std::span(set.quantiles).subspan(index * spreads.size(), spreads.size());
    total += value;
    light.at(static_cast<std::size_t>(set.basis(index))) += value + 1e-3;
    for (std::size_t level = 0; level < spreads.size(); ++level) {
      spreads[level] += quantiles[level] - value;
    }
    const double width = quantiles.size() > 1 ? quantiles.back() - quantiles.front() : value;
    widths += width;
    squares += width * width;
  }
  hours = squares > 0 ? std::max(widths * widths / squares * (step / (1.0 * kHour)), 1.0) : 1;
  basis = static_cast<Basis>(std::ranges::max_element(light) - light.begin());
}

// The mean of n errors of equal size, any two of which have the correlation r, has the variance r + (1 − r) /
// n.
std::vector<double> LeadSum::quantiles(const DayCorrelations& correlations) const {
  const double correlation = correlations.at(static_cast<std::size_t>(basis));
  std::vector<double> values(spreads.size());
  std::ranges::transform(spreads, values.begin(), [&](double spread) {
    return total + spread * std::sqrt(correlation + (1 - correlation) / hours);
  });
  return values;
}

double LeadSum::correlation_for(std::size_t level, double value) const {
  const double share = (value - total) / spreads[level];
  return share >= 0 && hours > 1 ? std::clamp((share * share * hours - 1) / (hours - 1), 0.0, 1.0) : 1;
}

}  // namespace heliocast::model
