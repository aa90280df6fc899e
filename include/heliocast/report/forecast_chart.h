#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "heliocast/core/time.h"
#include "heliocast/core/time_series.h"

namespace heliocast::report {

/// One interval of a forecast, in W/m².
struct ChartedInterval {
  Time start;  ///< As the local clock shows it.
  float value = 0;
  float low = kMissing;  ///< The band's edges. NaN without quantiles.
  float high = kMissing;
  float clear_sky = 0;
  std::string source;  ///< `model`, or what it fell back to.
};

/// One site's forecast from one issue time.
struct ChartedForecast {
  std::string site;
  std::string issued;  ///< The issue time and the zone, as text.
  std::string zone;    ///< The local clock's name, for the axis.
  Seconds step;
  double band = 0;  ///< The probability between `low` and `high`, such as 0.8. 0 without a band.
  std::vector<ChartedInterval> intervals;  ///< Consecutive; at least one.
  std::vector<std::string> notes;          ///< Short lines to print below, such as each day's total.
};

/// A standalone SVG file, with the sites stacked.
std::string forecast_svg(std::span<const ChartedForecast> sites);
/// For a terminal of `width` columns. A width below 40 counts as 40.
std::string forecast_text(const ChartedForecast& forecast, std::size_t width);

}  // namespace heliocast::report
