#include "heliocast/model/site_references.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "heliocast/forecast/references.h"

namespace heliocast::model {

Period reference_period(const TimeSeries& series, Period scored) {
  constexpr Seconds kSeason = 90 * kDay;
  const Grid& grid = series.grid;
  const std::size_t first = grid.rows_before(scored.from);
  // Days are counted, and not rows, since some files leave out the night.
  const auto has_reading = [&](RowRange day) {
    return day.end <= first &&
           std::ranges::any_of(std::views::iota(day.first, day.end),
                               [&](std::size_t row) { return series.ghi().truth(row) > 0; });
  };
  const bool enough = std::ranges::count_if(solar_days(series.site, grid), has_reading) >= kSeason / kDay;
  return {grid.start, grid.time(enough ? first : grid.rows_before(scored.until))};
}

void add_references(Hindcast& table, const TimeSeries& series, Period scored, std::size_t leads,
                    const std::vector<double>& levels) {
  using forecast::Reference;
  const Grid& grid = table.grid;
  const Period fit = reference_period(series, scored);
  const features::Frame frame(series.slice((grid.start - series.grid.start) / grid.step, grid.size),
                              features::fit_turbidity(series, fit), {.leads = leads, .max_gap = 3 * kHour});
  table.zenith = frame.sun.zenith;
  table.clear_sky = frame.clear_sky.ghi;
  table.observed.assign(grid.size, kMissing);
  for (std::size_t row = grid.rows_before(scored.from); row < grid.rows_before(scored.until); ++row) {
    table.observed[row] = frame.series.ghi().truth(row);
  }
  const forecast::Climate climate = forecast::fit_climate(frame, fit, levels);
  for (const Reference reference :
       {Reference::kPersistence, Reference::kSmartPersistence, Reference::kClimatology, Reference::kCliper}) {
    table.forecasts.push_back(forecast::reference_forecasts(reference, frame, climate, table.issues));
  }
  if (!levels.empty()) {
    table.forecasts.push_back(forecast::ch_peen(frame, climate, table.issues, levels));
  }
}

}  // namespace heliocast::model
