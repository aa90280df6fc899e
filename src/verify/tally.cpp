#include <algorithm>
#include <cmath>

#include "heliocast/verify/scorer.h"
#include "verify/crps.h"

namespace heliocast::verify {
namespace {

std::span<const float> quantiles_at(const ForecastSet& set, std::size_t index) {
  return std::span(set.quantiles).subspan(index * set.levels.size(), set.levels.size());
}

/// The cases for which every forecaster with quantiles gave them all.
std::vector<Case> with_quantiles(const ForecastBlock& block, std::vector<Case> cases) {
  for (const ForecastSet& set : block.forecasts) {
    std::erase_if(cases, [&](const Case& one) {
      return !std::ranges::all_of(quantiles_at(set, one.index), [](float q) { return std::isfinite(q); });
    });
  }
  return cases;
}

void add_points(ScoreSums& sums, const ForecastBlock& block, const ForecastSet& set,
                std::span<const Case> cases) {
  const auto reference = std::ranges::find(block.forecasts, kSkillReference, &ForecastSet::name);
  for (const Case& one : cases) {
    const double observed = block.observed[one.row];
    const double error = set.values[one.index] - observed;
    if (std::isnan(error)) {
      continue;
    }
    const double reference_error =
        reference == block.forecasts.end() ? 0 : reference->values[one.index] - observed;
    sums.reference_squared += reference_error * reference_error;
    sums.n += 1;
    sums.error += error;
    sums.absolute += std::abs(error);
    sums.squared += error * error;
    sums.observed += observed;
    sums.observed_squared += observed * observed;
  }
}

void add_quantiles(ScoreSums& sums, const ForecastBlock& block, const ForecastSet& set,
                   const CrpsEstimator& crps, std::span<const Case> cases) {
  const auto [low, high] = band_of(set.levels);
  sums.nominal = set.levels[high] - set.levels[low];
  for (const Case& one : cases) {
    const double observed = block.observed[one.row];
    const std::span<const float> quantiles = quantiles_at(set, one.index);
    for (std::size_t level = 0; level < quantiles.size(); ++level) {
      const double above = observed - quantiles[level];
      const double loss = above * (set.levels[level] - (above < 0 ? 1 : 0));
      sums.pinball += loss / static_cast<double>(quantiles.size());
    }
    sums.crps += crps(quantiles, observed);
    sums.quantile_n += 1;
    sums.covered += quantiles[low] <= observed && observed <= quantiles[high] ? 1 : 0;
    sums.width += quantiles[high] - quantiles[low];
  }
}

/// The first forecaster's squared error less CLIPER's. Empty without CLIPER.
std::vector<double> loss_differences(const ForecastBlock& block, std::span<const Case> cases) {
  std::vector<double> differences;
  const auto reference = std::ranges::find(block.forecasts, kSkillReference, &ForecastSet::name);
  for (const Case& one : cases.first(reference == block.forecasts.end() ? 0 : cases.size())) {
    const double observed = block.observed[one.row];
    differences.push_back(std::pow(block.forecasts[0].values[one.index] - observed, 2) -
                          std::pow(reference->values[one.index] - observed, 2));
  }
  return differences;
}

}  // namespace

BlockTally::BlockTally(const ForecastBlock& block) : grid(block.grid), is_scored(grid.size) {
  std::vector<CrpsEstimator> estimators;
  estimators.reserve(block.forecasts.size());
  for (const ForecastSet& set : block.forecasts) {
    estimators.emplace_back(set.levels);
  }
  for (std::size_t lead = 1; lead <= block.forecasts[0].leads; ++lead) {
    for (const ScoredHours rows : {ScoredHours::kDay, ScoredHours::kAll}) {
      const std::vector<Case> cases = scored_cases(block, lead, rows);
      const std::vector<Case> banded =
          rows == ScoredHours::kDay ? with_quantiles(block, cases) : std::vector<Case>{};
      for (std::size_t model = 0; model < block.forecasts.size(); ++model) {
        const ForecastSet& set = block.forecasts[model];
        ScoreSums& own = sums.emplace_back(set.name, lead, rows);
        if (set.name != kQuantileReference) {
          add_points(own, block, set, cases);
        }
        if (!set.levels.empty()) {
          add_quantiles(own, block, set, estimators[model], banded);
        }
      }
      if (rows == ScoredHours::kDay) {
        differences.push_back(loss_differences(block, cases));
      }
      for (const Case& one : cases) {
        is_scored[one.row] = true;
      }
    }
  }
}

}  // namespace heliocast::verify
