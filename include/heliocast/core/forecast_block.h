#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "heliocast/core/site.h"
#include "heliocast/core/time.h"

namespace heliocast {

/// What a forecast by a model with weather runs rests on: recent readings and a run, one of them, or neither.
enum class Basis : std::uint8_t { kBoth, kHistory, kWeather, kNeither };
/// As the column `source` names them.
inline constexpr std::array<std::string_view, 4> kBasisNames{"model", "history", "weather", "climatology"};

inline Basis basis_of(bool has_readings, bool has_run) {
  return has_readings ? (has_run ? Basis::kBoth : Basis::kHistory)
                      : (has_run ? Basis::kWeather : Basis::kNeither);
}

/// One forecaster's values for a list of issue times, in the target's unit. NaN where it gave none.
struct ForecastSet {
  std::string name;
  std::size_t leads = 0;
  std::vector<float> values;  ///< [issue][lead]
  /// The quantiles' probability levels, ascending. Empty for a point forecast.
  std::vector<double> levels;
  std::vector<float> quantiles;  ///< [issue][lead][level]
  std::size_t first_lead = 1;    ///< Leads count from 1, but a set may keep only some later ones.
  std::vector<Basis> bases;      ///< [issue][lead]. Empty unless it is from a model with weather runs.
  /// It is scored on the rows that it has. Any other set's gaps are left out of every set's scores.
  bool may_have_gaps = false;

  [[nodiscard]] std::size_t last_lead() const { return first_lead + leads - 1; }
  [[nodiscard]] Basis basis(std::size_t index) const { return bases.empty() ? Basis::kBoth : bases[index]; }
  /// The index in `values`.
  [[nodiscard]] std::size_t at(std::size_t issue, std::size_t lead) const {
    return issue * leads + lead - first_lead;
  }
};

/// The indices of the band's two levels: 0.1 and 0.9 if there are both, and otherwise the outermost.
std::pair<std::size_t, std::size_t> band_of(const std::vector<double>& levels);

/// Forecasts for some issues at one site, beside what happened. Lead h of issue i is for row `issues[i] + h`,
/// which the grid holds. A long series is forecast, written and scored as a stream of blocks.
struct ForecastBlock {
  Site site;
  Grid grid;
  std::vector<float> observed;         ///< By row. NaN if missing, flagged or outside the period asked for.
  std::vector<float> zenith;           ///< By row, at mid-interval, in degrees.
  std::vector<float> clear_sky;        ///< By row, in the target's unit.
  std::vector<std::size_t> issues;     ///< The last row that each forecast used, ascending.
  std::vector<ForecastSet> forecasts;  ///< All for the same issues and leads.

  /// Adds one lead of a block that comes later in the same stream. This block's grid grows to hold that
  /// one's, and it keeps no other lead.
  void append_lead(const ForecastBlock& later, std::size_t lead);

  /// The first forecaster's values at the issue times and leads of another block. NaN where it has none.
  [[nodiscard]] ForecastSet aligned_with(const ForecastBlock& other) const;
};

/// How many issue times make a block of a few megabytes. The count does not depend on the number of threads,
/// so neither does a sum over the blocks.
std::size_t block_issues(std::size_t leads);

}  // namespace heliocast
