#pragma once

#include <cmath>

#include "heliocast/verify/scorer.h"
#include "support/sky.h"

namespace heliocast::testing {

inline verify::Evaluation evaluate(std::span<const ForecastBlock> sites,
                                   const std::vector<Period>& trained = {}) {
  verify::Scorer scorer;
  for (const ForecastBlock& block : sites) {
    verify::SiteScores scores(block.site.name, block.grid);
    scores.add(verify::BlockTally(block));
    scorer.add(scores, trained);
  }
  return scorer.result();
}

/// Made-up weather, and forecasts with known errors. `model` has normal errors of 10% of the clear sky times
/// the root of the lead, and quantiles that are right for them. `cliper` is 30 W/m² too high.
inline ForecastBlock noisy_hindcast(const Site& site, std::size_t days, std::size_t leads,
                                    unsigned seed = 1) {
  const Grid grid{utc(2023, 1, 1), kHour, 24 * days};
  ForecastBlock result{site, grid, cloudy_ghi(site, grid, 0.4, seed),
                       physics::sun_geometry(site, grid).zenith, clear_ghi(site, grid)};

  ForecastSet model{"model", leads, {}, {0.1, 0.5, 0.9}};
  ForecastSet cliper{"cliper", leads};
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  for (std::size_t issue = 0; issue + leads < grid.size; ++issue) {
    result.issues.push_back(issue);
    for (std::size_t row = issue + 1; row <= issue + leads; ++row) {
      const float deviation = 0.1F * result.clear_sky[row] * std::sqrt(row - issue);
      const float ghi = result.observed[row] + deviation * normal(random);
      model.values.push_back(ghi);
      model.quantiles.insert(model.quantiles.end(),
                             {ghi - 1.2816F * deviation, ghi, ghi + 1.2816F * deviation});
      cliper.values.push_back(result.observed[row] + 30);
    }
  }
  result.forecasts = {model, cliper};
  return result;
}

}  // namespace heliocast::testing
