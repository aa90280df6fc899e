#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heliocast/verify/scores.h"

// Where a forecaster's errors lie, over daytime rows. Irradiances and errors are in W/m². Hours, days, months
// and years are those of the site's mean solar time.
namespace heliocast::verify {

/// A row is overcast if its observed clear-sky index is below this.
inline constexpr double kOvercastIndex = 0.4;
inline constexpr double kClearIndex = 0.85;
/// A ramp is a change of the clear-sky index by this much between consecutive intervals.
inline constexpr double kRampChange = 0.25;

enum class Sky { kOvercast, kBroken, kClear };
enum class Ramp { kDown, kNone, kUp };

/// Each is empty where the clear-sky index is not defined, as at night. The row needs one before it.
std::optional<Sky> sky_at(const ForecastBlock& site, std::size_t row);
std::optional<Ramp> ramp_at(const ForecastBlock& site, std::size_t row);

/// One group of rows.
struct GroupError {
  std::size_t n = 0;
  double rmse = 0;
  double reference_rmse = 0;  ///< CLIPER's. Undefined without it.
};

/// Groups without rows are left out.
template <typename Key>
using Breakdown = std::map<Key, GroupError>;

/// One interval of a day. What is not known is undefined.
struct Moment {
  double hour = 0;  ///< The hour at the middle of the interval.
  double observed = kUndefined;
  double clear_sky = kUndefined;
  double forecast = kUndefined;
  double low = kUndefined;  ///< The outermost quantiles.
  double high = kUndefined;
};

struct Day {
  std::string role;  ///< `best`, `typical`, `second worst` or `worst`, by RMSE.
  std::string site;
  Time date;
  double rmse = 0;
  std::vector<Moment> moments;  ///< From dawn to dusk.
};

/// How often each pair of observation and forecast occurred. Both axes start at 0.
struct Density {
  static constexpr std::size_t kBins = 40;
  double width = 0;                 ///< The width of a bin.
  std::vector<std::size_t> counts;  ///< [forecast][observed]
};

/// Murphy and Winkler (1987): mse = variance + calibration - resolution, in (W/m²)².
struct Decomposition {
  struct Bin {
    double forecast = 0;  ///< The mean of a group of similar forecasts.
    double bias = 0;      ///< Their mean error.
  };

  std::string model;
  double mse = 0;
  double variance = 0;
  double calibration = 0;
  double resolution = 0;
  std::vector<Bin> bins;
};

struct Reliability {
  std::string model;
  std::vector<double> levels;
  std::vector<double> below;  ///< The fraction of observations at or under each level's quantile.
};

/// The diagnostics of each site's first forecaster, pooled over the sites. If `n` is 0, the rest is empty.
struct Diagnostics {
  std::string model;
  std::size_t lead = 0;  ///< The first with daytime rows to score.
  std::size_t n = 0;
  Breakdown<int> by_hour;
  Breakdown<int> by_month;  ///< January is 1.
  Breakdown<int> by_year;
  Breakdown<Sky> by_sky;
  Breakdown<Ramp> by_ramp;
  std::vector<Day> days;
  Density density;
  std::vector<Decomposition> decompositions;  ///< The model's, then CLIPER's if there is one.
  std::vector<Reliability> reliability;       ///< For each forecaster with quantiles.
};

Diagnostics diagnose(std::span<const ForecastBlock> sites);

}  // namespace heliocast::verify
