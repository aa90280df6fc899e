#include "heliocast/verify/scores.h"

#include <algorithm>
#include <cmath>

#include "heliocast/physics/sun.h"

namespace heliocast::verify {

std::string_view rows_name(ScoredHours rows) { return rows == ScoredHours::kDay ? "day" : "all"; }

std::vector<Case> scored_cases(const ForecastBlock& block, std::size_t lead, ScoredHours rows) {
  std::vector<Case> cases;
  if (block.forecasts.empty() || lead < block.forecasts[0].first_lead ||
      lead > block.forecasts[0].last_lead()) {
    return cases;
  }
  std::vector<const float*> points;
  for (const ForecastSet& set : block.forecasts) {
    if (set.name != kQuantileReference && !set.may_have_gaps) {
      points.push_back(set.values.data());
    }
  }
  for (std::size_t issue = 0; issue < block.issues.size(); ++issue) {
    const Case one{block.issues[issue] + lead, block.forecasts[0].at(issue, lead)};
    if (one.row < block.observed.size() && std::isfinite(block.observed[one.row]) &&
        (rows == ScoredHours::kAll || block.zenith[one.row] < physics::kDaytimeZenith) &&
        std::ranges::all_of(points, [&](const float* values) { return std::isfinite(values[one.index]); })) {
      cases.push_back(one);
    }
  }
  return cases;
}

}  // namespace heliocast::verify
