// The checks that need a site's forecasts together, since an archive's files may each hold a few rows.

#include <algorithm>
#include <cmath>
#include <functional>

#include "heliocast/core/error.h"
#include "heliocast/io/forecast_file.h"
#include "heliocast/physics/sun.h"
#include "heliocast/quality/quality.h"
#include "io/runs/forecast_checks.h"
#include "io/table/units.h"

namespace heliocast::io {
namespace {

/// For each interval of the observations, `value` of the forecast with the shortest lead.
template <typename Value>
TimeSeries latest_forecasts(std::span<const FiledRun> runs, const TimeSeries& observed, Value value) {
  std::vector<float> values(observed.grid.size, kMissing);
  std::vector<std::size_t> leads(values.size(), SIZE_MAX);
  for_each_row(runs, [&](const ForecastRow& row) {
    if (const std::size_t index = observed.grid.rows_before(row.start);
        row.lead < leads[index] && !std::isnan(row.value)) {
      leads[index] = row.lead;
      values[index] = std::invoke(value, row);
    }
  });
  TimeSeries series{observed.site, observed.grid};
  series.set(quantity::kGhi, std::move(values));
  return series;
}

struct DaylightSums {
  double forecast = 0;
  double observed = 0;
  std::size_t count = 0;
};

/// Over the rows with observed daylight whose forecast is possible and above `floor`.
DaylightSums sum_daylight(const TimeSeries& forecasts, const TimeSeries& observed, RowRange rows,
                          float floor = -INFINITY) {
  constexpr float kDaylight = 50;  // W/m²
  DaylightSums sums;
  for (std::size_t row = rows.first; row < rows.end; ++row) {
    const float forecast = forecasts.ghi().values[row];
    if (const float truth = observed.ghi().truth(row);
        truth > kDaylight && forecast > floor && is_conceivable(forecast, Dimension::kIrradiance)) {
      sums.forecast += forecast;
      sums.observed += truth;
      ++sums.count;
    }
  }
  return sums;
}

/// A unit may change from one file of an archive to the next, so each week is compared too.
void compare_weeks(const TimeSeries& forecasts, const TimeSeries& observed, std::string_view what) {
  const Grid& grid = observed.grid;
  for (std::size_t first = 0; first < grid.size; first += grid.rows_in(7 * kDay)) {
    const std::size_t end = std::min(first + grid.rows_in(7 * kDay), grid.size);
    const auto [forecast_sum, observed_sum, count] = sum_daylight(forecasts, observed, {first, end}, 0);
    if (count >= grid.rows_in(12 * kHour) && forecast_sum < 0.12 * observed_sum) {
      throw InputError(
          "{}: from {} until {}, {} are {:.2g} times the observations, so they are in another unit; give all "
          "forecasts in one unit",
          observed.site.name, format_time(grid.time(first)), format_time(grid.time(end)), what,
          forecast_sum / observed_sum);
    }
  }
}

/// Blanks the days that were forecast only in part, since their missing dawn or dusk would mislead the clock
/// check.
void keep_whole_days(TimeSeries& series) {
  const std::vector<float> zenith = physics::sun_geometry(series.site, series.grid).zenith;
  const std::span values = series.columns.begin()->second.values;
  std::ranges::replace_if(
      values, [](float value) { return !is_conceivable(value, Dimension::kIrradiance); }, kMissing);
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

// Forecasts are too smooth for their daily shape to reveal a wrong unit. But even a poor forecast reaches
// about half of the observed sum over a few days, and a thirtieth over one hour.
void compare_scale(const TimeSeries& forecasts, const TimeSeries& observed,
                   const quality::GhiOrigin& origin) {
  const auto [forecast_sum, observed_sum, count] = sum_daylight(forecasts, observed, {0, observed.grid.size});
  const double least = count >= observed.grid.rows_in(48 * kHour) ? 0.42 : 0.03;
  if (forecast_sum > 0 && forecast_sum < least * observed_sum) {
    quality::refuse_unit(forecast_sum / observed_sum, observed.grid.step, origin);
  }
  compare_weeks(forecasts, observed, fmt::format("the forecasts of {}", origin.file));
}

void check_forecast_clock(TimeSeries forecasts, const quality::StampReading& stamps) {
  keep_whole_days(forecasts);
  quality::check_clock(
      forecasts, quality::measure_clock(forecasts.site, forecasts.grid, forecasts.ghi().values), stamps);
}

void check_forecasts(std::span<const FiledRun> runs, const TimeSeries& observed, bool trust_clock) {
  const ForecastFile& file = *runs[0].file;
  const quality::GhiOrigin origin{file.stamps.source, file.unit, "--forecast-"};
  TimeSeries series = latest_forecasts(runs, observed, &ForecastRow::value);
  quality::check_units(series, origin);
  compare_scale(series, observed, origin);
  if (!file.levels.empty() && file.levels.back() >= 0.5) {
    const auto highest = [](const ForecastRow& row) {
      return row.quantiles.empty() ? kMissing : row.quantiles.back();
    };
    compare_weeks(latest_forecasts(runs, observed, highest), observed, "the highest quantiles");
  }
  if (trust_clock) {
    return;
  }
  // A valid forecast may lag the sun, as persistence does. A clear-sky column cannot, so its clock is checked
  // instead where the file has one.
  bool has_clear_sky = true;
  for_each_row(runs,
               [&](const ForecastRow& row) { has_clear_sky = has_clear_sky && !std::isnan(row.clear_sky); });
  if (has_clear_sky) {
    series = latest_forecasts(runs, observed, &ForecastRow::clear_sky);
  }
  check_forecast_clock(std::move(series), file.stamps);
}

}  // namespace heliocast::io
