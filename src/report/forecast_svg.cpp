#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "heliocast/report/forecast_chart.h"
#include "heliocast/report/table.h"
#include "report/chart.h"
#include "report/forecast_layout.h"

namespace heliocast::report {
namespace {

constexpr double kAxisCharacters = 90;
// With more intervals than these, dots would touch, and a thick line would hide the band.
constexpr std::size_t kMostDots = 48;
constexpr std::size_t kMostThick = 500;

/// Through the middle of each interval, and level at the ends of a run, so that a lone interval has its
/// width.
std::vector<Xy> trace(std::span<const ChartedInterval> intervals, float ChartedInterval::* part) {
  std::vector<Xy> points;
  for (std::size_t row = 0; row < intervals.size(); ++row) {
    const double y = intervals[row].*part;
    if (row == 0 || std::isnan(intervals[row - 1].*part)) {
      points.push_back({row + 0.0, y});
    }
    points.push_back({row + 0.5, y});
    if (row + 1 == intervals.size() || std::isnan(intervals[row + 1].*part)) {
      points.push_back({row + 1.0, y});
    }
  }
  return points;
}

Panel site_panel(const ChartedForecast& forecast) {
  const std::span intervals = forecast.intervals;
  const Axis irradiance = linear_axis("GHI, W/m²", irradiance_extent(intervals));
  Chart chart = Chart::wide(clock_axis(forecast, kAxisCharacters), irradiance);
  chart.legend("c0", "forecast");
  if (forecast.band > 0) {
    chart.legend("c0 band", band_name(forecast));
  }
  chart.legend("muted dashed", "clear sky");

  std::vector<std::string> caption;
  for (const Fallback& fallback : fallbacks(forecast)) {
    const std::string style = fmt::format("{} band", series_style(1 + caption.size() % 4));
    for (const RowRange& rows : fallback.stretches) {
      chart.box({1.0 * rows.first, 0}, {1.0 * rows.end, irradiance.high}, style, fallback.source);
    }
    chart.legend(style, fallback.source);
    caption.push_back(describe(fallback, forecast));
  }
  std::ranges::move(remarks(forecast), std::back_inserter(caption));

  chart.band(trace(intervals, &ChartedInterval::low), trace(intervals, &ChartedInterval::high), "c0");
  chart.line(trace(intervals, &ChartedInterval::clear_sky), "muted dashed");
  chart.line(trace(intervals, &ChartedInterval::value), intervals.size() > kMostThick ? "c0 thin" : "c0");
  for (std::size_t row = 0; intervals.size() <= kMostDots && row < intervals.size(); ++row) {
    chart.dot({row + 0.5, intervals[row].value}, "c0", fixed(intervals[row].value, 0) + " W/m²");
  }
  return chart.panel(forecast_title(forecast), caption);
}

}  // namespace

std::string forecast_svg(std::span<const ChartedForecast> sites) {
  std::vector<Panel> panels;
  std::ranges::transform(sites, std::back_inserter(panels), site_panel);
  return svg_file("heliocast-forecast", panels);
}

}  // namespace heliocast::report
