#pragma once

#include "heliocast/report/forecast_chart.h"
#include "report/axis.h"

// What a forecast's SVG and its terminal chart share.
namespace heliocast::report {

/// Interval i is from i to i + 1, so a change of the clock moves only labels. The ticks are times of day and
/// the sections are dates, as many as suit an axis that is `characters` long.
Axis clock_axis(const ChartedForecast& forecast, double characters);
/// From 0 to the greatest value, and high enough that a night looks dark.
Extent irradiance_extent(std::span<const ChartedInterval> intervals);

/// Where one source stood in for the model.
struct Fallback {
  std::string source;
  std::vector<RowRange> stretches;
};
std::vector<Fallback> fallbacks(const ChartedForecast& forecast);

std::string forecast_title(const ChartedForecast& forecast);
/// `80% band`.
std::string band_name(const ChartedForecast& forecast);
/// `cliper, not the model: 1 Jun 09:00 to 12:00`.
std::string describe(const Fallback& fallback, const ChartedForecast& forecast);
/// Each change of the clock, and then the forecast's notes.
std::vector<std::string> remarks(const ChartedForecast& forecast);

}  // namespace heliocast::report
