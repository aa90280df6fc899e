#include "commands/output/local_days.h"

#include <algorithm>
#include <cmath>

#include "heliocast/physics/sun.h"

namespace heliocast::commands {
namespace {

/// The most of a day's clear-sky light that may lie in gaps. They are taken to be as bright as the other
/// hours.
constexpr double kMostInGaps = 0.4;

std::optional<DayTotal> total_of(const ChosenForecasts& chosen, std::size_t issue,
                                 std::chrono::sys_days date) {
  const ForecastBlock& block = chosen.block;
  const Grid& grid = block.grid;
  const LocalClock& clock = chosen.schedule.clock;
  // An interval belongs to the day that holds its middle.
  const auto boundary = [&](Time midnight) {
    return grid.floor(clock.moment_of(midnight) + grid.step / 2 - Seconds{1});
  };
  DayTotal day{date, {boundary(date), boundary(date + kDay)}};
  const Time noon = day.period.from + kDay / 2;
  if (!chosen.schedule.wanted_of(chosen.issue_time(issue), grid.step).contains(noon) ||
      !chosen.period.contains(noon) || day.period.from < grid.start ||
      day.period.until <= chosen.issue_time(issue) || has_light_after(chosen, issue, day.period)) {
    return std::nullopt;
  }
  const double to_energy = grid.step / (1000.0 * kHour);
  const std::size_t last_known = block.issues[issue];
  const RowRange rows{grid.rows_before(day.period.from),
                      std::min(grid.rows_before(day.period.until), last_known + chosen.set().leads + 1)};
  double in_gaps = 0;
  for (std::size_t row = rows.first; row < rows.end; ++row) {
    day.clear_sky += to_energy * block.clear_sky[row];
    if (const float reading = block.observed[row]; row <= last_known && std::isnan(reading)) {
      in_gaps += to_energy * block.clear_sky[row];
    } else if (row <= last_known && block.clear_sky[row] > 0) {
      day.measured += to_energy * std::max(reading, 0.0F);
    }
  }
  const RowRange leads{std::max(rows.first, last_known + 1) - last_known, rows.end - last_known};
  if (in_gaps > kMostInGaps * day.clear_sky || leads.first >= leads.end) {
    return std::nullopt;
  }
  const model::LeadSum sum(chosen.set(), issue, leads, grid.step);
  const double with_gaps = in_gaps > 0 ? day.clear_sky / (day.clear_sky - in_gaps) : 1;
  const auto whole_day = [&](double to_come) { return with_gaps * (day.measured + to_energy * to_come); };
  day.total = whole_day(sum.total);
  std::ranges::transform(sum.quantiles(chosen.day_correlations), std::back_inserter(day.quantiles),
                         whole_day);
  day.basis = sum.basis;
  return day;
}

}  // namespace

bool has_light_after(const ChosenForecasts& chosen, std::size_t issue, Period day) {
  const Grid& grid = chosen.block.grid;
  const Time end = grid.time(chosen.block.issues[issue] + chosen.set().leads + 1);
  const Time first = std::max(end, day.from);
  return first < day.until &&
         std::ranges::any_of(
             physics::sun_geometry(chosen.block.site, {first, grid.step, grid.rows_in(day.until - first)})
                 .cos_zenith,
             [](float height) { return height > 0; });
}

std::vector<DayTotal> day_totals(const ChosenForecasts& chosen, std::size_t issue) {
  const LocalClock& clock = chosen.schedule.clock;
  const Time end = chosen.block.grid.time(chosen.block.issues[issue] + chosen.set().leads);
  std::vector<DayTotal> days;
  for (auto date = clock.date(chosen.issue_time(issue)); date <= clock.date(end);
       date += std::chrono::days{1}) {
    if (std::optional<DayTotal> day = total_of(chosen, issue, date)) {
      days.push_back(std::move(*day));
    }
  }
  return days;
}

}  // namespace heliocast::commands
