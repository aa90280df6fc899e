#include "heliocast/core/forecast_block.h"

#include <algorithm>
#include <cmath>

#include "heliocast/core/time_series.h"

namespace heliocast {

void ForecastBlock::append_lead(const ForecastBlock& later, std::size_t lead) {
  const std::size_t offset = grid.rows_in(later.grid.start - grid.start);
  grid.size = std::max(grid.size, offset + later.grid.size);
  for (const auto by_row : {&ForecastBlock::observed, &ForecastBlock::zenith, &ForecastBlock::clear_sky}) {
    (this->*by_row).resize(grid.size, kMissing);
    std::ranges::copy(later.*by_row, (this->*by_row).data() + offset);
  }
  for (const std::size_t issue : later.issues) {
    issues.push_back(offset + issue);
  }
  for (std::size_t index = 0; index < later.forecasts.size(); ++index) {
    const ForecastSet& from = later.forecasts[index];
    if (index == forecasts.size()) {
      forecasts.push_back({.name = from.name,
                           .leads = 1,
                           .levels = from.levels,
                           .first_lead = lead,
                           .may_have_gaps = from.may_have_gaps});
    }
    ForecastSet& to = forecasts[index];
    for (std::size_t issue = 0; issue < later.issues.size(); ++issue) {
      to.values.push_back(from.values[from.at(issue, lead)]);
      std::copy_n(from.quantiles.data() + from.at(issue, lead) * from.levels.size(), from.levels.size(),
                  std::back_inserter(to.quantiles));
    }
  }
}

ForecastSet ForecastBlock::aligned_with(const ForecastBlock& other) const {
  const ForecastSet& from = forecasts[0];
  const std::size_t levels = from.levels.size();
  const std::size_t count = other.forecasts[0].values.size();
  ForecastSet set{from.name, other.forecasts[0].leads, std::vector(count, kMissing), from.levels,
                  std::vector(count * levels, kMissing)};
  const std::size_t leads = std::min(from.leads, set.leads);
  for (std::size_t issue = 0; issue < other.issues.size(); ++issue) {
    const auto same = std::ranges::equal_range(issues, other.grid.time(other.issues[issue]), {},
                                               [&](std::size_t row) { return grid.time(row); });
    if (!same.empty()) {
      const std::size_t first = from.at(same.begin() - issues.begin(), 1);
      std::copy_n(&from.values[first], leads, &set.values[set.at(issue, 1)]);
      std::copy_n(from.quantiles.data() + first * levels, leads * levels,
                  set.quantiles.data() + set.at(issue, 1) * levels);
    }
  }
  return set;
}

std::pair<std::size_t, std::size_t> band_of(const std::vector<double>& levels) {
  const auto index_of = [&](double level) -> std::size_t {
    return std::ranges::find_if(levels, [&](double l) { return std::abs(l - level) < 1e-6; }) -
           levels.begin();
  };
  const std::pair usual{index_of(0.1), index_of(0.9)};
  return std::max(usual.first, usual.second) < levels.size() ? usual
                                                             : std::pair{std::size_t{0}, levels.size() - 1};
}

std::size_t block_issues(std::size_t leads) {
  constexpr std::size_t kMostForecasts = 1 << 15;
  // Each block also computes the features of the days before it, so a short one wastes work.
  constexpr std::size_t kLeastIssues = 128;
  constexpr std::size_t kMostIssues = 4096;
  return std::clamp(kMostForecasts / leads, kLeastIssues, kMostIssues);
}

}  // namespace heliocast
