#include "heliocast/model/site_profile.h"

#include <cmath>

namespace heliocast::model {

SiteCalibration calibrate_site(const TimeSeries& series, Period period, std::size_t leads,
                               std::span<const double> levels) {
  const physics::Turbidity turbidity = dataset::fit_turbidity(series, period);
  const std::size_t first = series.grid.rows_before(period.from);
  const dataset::Frame frame(series.observed_slice(static_cast<std::ptrdiff_t>(first),
                                                   series.grid.rows_before(period.until) - first),
                             turbidity, {.leads = leads});
  return {turbidity, fit_climate(frame, period, levels)};
}

void NoonReadings::add(const TimeSeries& series, Period period) {
  const Grid& grid = series.grid;
  if (values.empty()) {
    const Time local = mean_solar_time(series.site, grid.start);
    const Seconds to_noon = std::chrono::ceil<std::chrono::days>(local) + kDay / 2 - local;
    first = grid.time(grid.rows_in(to_noon));
  }
  for (std::size_t row = grid.rows_before(period.from); row < grid.rows_before(period.until); ++row) {
    const float value = series.observed().truth(row);
    if ((grid.time(row) - first) % kDay != Seconds{0} || std::isnan(value)) {
      continue;
    }
    if (grid.time(row) < first) {
      values.insert(values.begin(), (first - grid.time(row)) / kDay, 0);
      first = grid.time(row);
    }
    const std::size_t day = (grid.time(row) - first) / kDay;
    values.resize(std::max(values.size(), day + 1));
    values[day] = value;
  }
}

bool NoonReadings::match(const TimeSeries& series) const {
  constexpr int kLeastDays = 3;
  const Grid days{first, kDay, values.size()};
  int same = 0;
  int different = 0;
  for (std::size_t day = days.rows_before(series.grid.start); day < days.rows_before(series.grid.end());
       ++day) {
    const float value = series.observed().values[series.grid.rows_in(days.time(day) - series.grid.start)];
    if (values[day] > kDaylight && !std::isnan(value)) {
      ++(std::abs(value - values[day]) < kRounding ? same : different);
    }
    if (different > same + 2 * kLeastDays) {
      return false;
    }
  }
  return same >= kLeastDays && same > 2 * different;
}

std::vector<Period> NoonReadings::without_outages(Period span) const {
  constexpr std::size_t kOutageDays = 30;
  const Grid days{first, kDay, values.size()};
  std::vector<Period> parts{span};
  std::size_t silent = 0;
  for (std::size_t day = days.rows_before(span.from); day < days.rows_before(span.until); ++day) {
    if (values[day] != 0 && silent >= kOutageDays) {
      parts.back().until = days.time(day - silent) - kDay / 2;
      parts.push_back({days.time(day) - kDay / 2, span.until});
    }
    silent = values[day] == 0 ? silent + 1 : 0;
  }
  std::erase_if(parts, [](Period part) { return part.from >= part.until; });
  return parts;
}

}  // namespace heliocast::model
