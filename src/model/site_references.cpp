#include "heliocast/model/site_references.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "heliocast/core/error.h"
#include "heliocast/dataset/run_index.h"
#include "heliocast/model/forecasters/references.h"

namespace heliocast::model {

Period reference_period(const TimeSeries& series, Period scored) {
  constexpr Seconds kSeason = 90 * kDay;
  const Grid& grid = series.grid;
  const std::size_t first = grid.rows_before(scored.from);
  // Days are counted, and not rows, since some files leave out the night.
  const auto has_reading = [&](RowRange day) {
    return day.end <= first &&
           std::ranges::any_of(std::views::iota(day.first, day.end),
                               [&](std::size_t row) { return series.observed().truth(row) > 0; });
  };
  const bool enough = std::ranges::count_if(solar_days(series.site, grid), has_reading) >= kSeason / kDay;
  return {grid.start, grid.time(enough ? first : grid.rows_before(scored.until))};
}

void refuse_reference_name(const std::string& name) {
  if (std::ranges::count(kReferenceNames, name) > 0 || name == "ch_peen" || name.starts_with("raw_")) {
    throw InputError("--forecast {}=...: that is the name of a reference forecast; choose another", name);
  }
}

SiteReferences::SiteReferences(const TimeSeries& series, Period scored, std::size_t leads,
                               std::vector<double> levels)
    : series_(series),
      scored_(scored),
      leads_(leads),
      levels_(std::move(levels)),
      calibration_(calibrate_site(series, reference_period(series, scored), leads, levels_)) {}

void SiteReferences::add_to(ForecastBlock& block) const {
  const Grid& grid = block.grid;
  const dataset::Frame frame(series_.observed_slice((grid.start - series_.grid.start) / grid.step, grid.size),
                             calibration_.turbidity, {.leads = leads_, .max_gap = 3 * kHour});
  block.zenith = frame.sun.zenith;
  block.clear_sky = frame.target->clear_sky(frame);
  block.observed.assign(grid.size, kMissing);
  for (std::size_t row = grid.rows_before(scored_.from); row < grid.rows_before(scored_.until); ++row) {
    block.observed[row] = frame.series.observed().truth(row);
  }
  for (const Reference reference :
       {Reference::kPersistence, Reference::kSmartPersistence, Reference::kClimatology, Reference::kCliper}) {
    block.forecasts.push_back(reference_forecasts(reference, frame, calibration_.climate, block.issues));
  }
  for (const auto& runs : series_.weather) {
    if (runs->has_ghi()) {
      block.forecasts.push_back(dataset::raw_run(*runs, grid, block.issues, leads_));
    }
  }
  if (!levels_.empty()) {
    block.forecasts.push_back(ch_peen(frame, calibration_.climate, block.issues, levels_));
  }
}

}  // namespace heliocast::model
