// The checks that need a site's forecasts together, since an archive's files may each hold a few rows.

#include <algorithm>
#include <cmath>
#include <functional>

#include "data/units.h"
#include "heliocast/core/error.h"
#include "heliocast/data/forecast_file.h"
#include "heliocast/data/quality.h"
#include "heliocast/physics/sun.h"

namespace heliocast::data {
namespace {

/// For each interval of the observations, `value` of the forecast with the shortest lead.
template <typename Value>
TimeSeries latest_forecasts(std::span<const ForecastRow* const> rows, const TimeSeries& observed,
                            Value value) {
  std::vector<float> values(observed.grid.size, kMissing);
  std::vector<std::size_t> leads(values.size(), SIZE_MAX);
  for (const ForecastRow* row : rows) {
    if (const std::size_t index = observed.grid.rows_before(row->start); row->lead < leads[index]) {
      leads[index] = row->lead;
      values[index] = std::invoke(value, *row);
    }
  }
  TimeSeries series{observed.site, observed.grid};
  series.set(quantity::kGhi, std::move(values));
  return series;
}

/// Forecasts are too smooth for the shape of their days to show a unit, but the observations show it. Even a
/// poor forecast of a few days has half of their sum, and that of one hour a thirtieth.
void compare_scale(const TimeSeries& forecasts, const TimeSeries& observed, const GhiOrigin& origin) {
  constexpr float kDaylight = 50;  // W/m²
  double forecast_sum = 0;
  double observed_sum = 0;
  std::size_t count = 0;
  for (std::size_t row = 0; row < observed.grid.size; ++row) {
    const float forecast = forecasts.ghi().values[row];
    if (const float truth = observed.ghi().truth(row);
        truth > kDaylight && is_conceivable(forecast, Dimension::kIrradiance)) {
      forecast_sum += forecast;
      observed_sum += truth;
      ++count;
    }
  }
  const double least = count >= observed.grid.rows_in(48 * kHour) ? 0.42 : 0.03;
  if (forecast_sum > 0 && forecast_sum < least * observed_sum) {
    refuse_unit(forecast_sum / observed_sum, observed.grid.step, origin);
  }
}

/// A unit may change from one file of an archive to the next, so each week is compared too.
void compare_weeks(const TimeSeries& forecasts, const TimeSeries& observed, std::string_view what) {
  constexpr float kDaylight = 50;  // W/m²
  const Grid& grid = observed.grid;
  for (std::size_t first = 0; first < grid.size; first += grid.rows_in(7 * kDay)) {
    const std::size_t end = std::min(first + grid.rows_in(7 * kDay), grid.size);
    double forecast_sum = 0;
    double observed_sum = 0;
    std::size_t count = 0;
    for (std::size_t row = first; row < end; ++row) {
      const float forecast = forecasts.ghi().values[row];
      if (observed.ghi().truth(row) > kDaylight && forecast > 0 &&
          is_conceivable(forecast, Dimension::kIrradiance)) {
        forecast_sum += forecast;
        observed_sum += observed.ghi().truth(row);
        ++count;
      }
    }
    if (count >= grid.rows_in(12 * kHour) && forecast_sum < 0.12 * observed_sum) {
      throw InputError(
          "{}: from {} until {}, {} are {:.2g} times the observations, so they are in another unit; give all "
          "forecasts in one unit",
          observed.site.name, format_time(grid.time(first)), format_time(grid.time(end)), what,
          forecast_sum / observed_sum);
    }
  }
}

/// A day that was forecast only in part shows no dawn or no dusk.
void keep_whole_days(TimeSeries& series) {
  const std::vector<float> zenith = physics::sun_geometry(series.site, series.grid).zenith;
  const std::span values = series.columns.begin()->second.values;
  for (const RowRange day : solar_days(series.site, series.grid)) {
    const std::span forecasts = values.subspan(day.first, day.size());
    const auto daytime = std::ranges::count_if(std::span(zenith).subspan(day.first, day.size()),
                                               [](float angle) { return angle < physics::kDaytimeZenith; });
    if (10 * std::ranges::count_if(forecasts, [](float value) { return value > 0; }) < 8 * daytime) {
      std::ranges::fill(forecasts, kMissing);
    }
  }
}

}  // namespace

bool is_possible(const ForecastRow& row) { return is_conceivable(row.ghi, Dimension::kIrradiance); }

void check_forecasts(std::span<const ForecastRow* const> rows, const ForecastFile& file,
                     const TimeSeries& observed, bool trust_clock) {
  const GhiOrigin origin{file.stamps.source, file.unit, true};
  TimeSeries series = latest_forecasts(rows, observed, &ForecastRow::ghi);
  check_units(series, origin);
  compare_scale(series, observed, origin);
  compare_weeks(series, observed, "the forecasts");
  if (!file.levels.empty() && file.levels.back() >= 0.5) {
    const auto highest = [](const ForecastRow& row) {
      return row.quantiles.empty() ? kMissing : row.quantiles.back();
    };
    compare_weeks(latest_forecasts(rows, observed, highest), observed, "the highest quantiles");
  }
  if (trust_clock) {
    return;
  }
  // A forecast may lag the sun honestly, as persistence does. A clear sky in the same file cannot.
  if (std::ranges::none_of(rows, [](const ForecastRow* row) { return std::isnan(row->clear_sky); })) {
    series = latest_forecasts(rows, observed, &ForecastRow::clear_sky);
  }
  keep_whole_days(series);
  check_clock(series, measure_clock(series.site, series.grid, series.ghi().values), file.stamps);
}

}  // namespace heliocast::data
