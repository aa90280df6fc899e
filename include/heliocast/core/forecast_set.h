#pragma once

#include <string>
#include <vector>

#include "heliocast/core/site.h"
#include "heliocast/core/time.h"

namespace heliocast {

/// One forecaster's GHI for a list of issues, in W/m². NaN where it gave none.
struct ForecastSet {
  std::string name;
  std::size_t leads = 0;
  std::vector<float> ghi;        ///< [issue][lead - 1]
  std::vector<double> levels;    ///< Ascending. Empty without quantiles.
  std::vector<float> quantiles;  ///< [issue][lead - 1][level]

  /// The index in `ghi`. Leads count from 1.
  [[nodiscard]] std::size_t at(std::size_t issue, std::size_t lead) const { return issue * leads + lead - 1; }
};

/// Forecasts for one site beside what happened. Lead h of issue i is for row `issues[i] + h`, which the grid
/// holds.
struct Hindcast {
  Site site;
  Grid grid;
  std::vector<float> observed;         ///< By row. NaN if missing, flagged or outside the period asked for.
  std::vector<float> zenith;           ///< By row, at mid-interval, in degrees.
  std::vector<float> clear_sky;        ///< By row, in W/m².
  std::vector<std::size_t> issues;     ///< The last row that each forecast used, ascending.
  std::vector<ForecastSet> forecasts;  ///< All for the same issues and leads.
  std::vector<Period> trained;         ///< The model learned from this site's rows in these periods.
};

}  // namespace heliocast
