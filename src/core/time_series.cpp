#include "heliocast/core/time_series.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/ranges.h>

#include "heliocast/core/text.h"

namespace heliocast {

namespace {

Column slice_column(const Column& column, std::ptrdiff_t first, std::size_t count) {
  Column part{std::vector<float>(count, kMissing), std::vector<Flag>(count)};
  const std::ptrdiff_t end = std::min(first + static_cast<std::ptrdiff_t>(count), std::ssize(column.values));
  for (std::ptrdiff_t row = std::max<std::ptrdiff_t>(first, 0); row < end; ++row) {
    part.values[row - first] = column.values[row];
    part.flags[row - first] = column.flags[row];
  }
  return part;
}

}  // namespace

const Column* TimeSeries::find(std::string_view name) const {
  const auto found = columns.find(name);
  return found == columns.end() ? nullptr : &found->second;
}

const WeatherRuns* TimeSeries::find_weather(std::string_view name) const {
  const auto found = std::ranges::find(weather, name, &WeatherRuns::name);
  return found == weather.end() ? nullptr : found->get();
}

void TimeSeries::set(std::string_view name, std::vector<float> values) {
  std::vector<Flag> flags(values.size());
  columns[std::string(name)] = {std::move(values), std::move(flags)};
}

TimeSeries TimeSeries::slice(std::ptrdiff_t first, std::size_t count) const {
  TimeSeries part = observed_slice(first, count);
  for (const auto& [name, column] : columns) {
    if (name != target) {
      part.columns[name] = slice_column(column, first, count);
    }
  }
  return part;
}

TimeSeries TimeSeries::observed_slice(std::ptrdiff_t first, std::size_t count) const {
  TimeSeries part{site,    {grid.start + grid.step * first, grid.step, count},
                  {},      target,
                  weather, record_start.value_or(grid.start)};
  part.columns[std::string(target)] = slice_column(observed(), first, count);
  return part;
}

std::vector<RowRange> solar_days(const Site& site, const Grid& grid) {
  Time midnight = grid.start - solar_time_of_day(site, grid.start);
  std::vector<RowRange> days;
  for (std::size_t first = 0; first < grid.size; first = days.back().end) {
    midnight += kDay;
    days.push_back({first, grid.rows_before(midnight)});
  }
  return days;
}

std::optional<std::size_t> newest_reading(const TimeSeries& series, std::size_t rows) {
  const Column& readings = series.observed();
  for (std::size_t row = rows; row-- > 0;) {
    if (!std::isnan(readings.input(row)) || readings.flags[row].fault == Fault::kScale ||
        readings.flags[row].fault == Fault::kClock) {
      return row;
    }
  }
  return std::nullopt;
}

std::string fingerprint(const TimeSeries& series, Period period) {
  const Grid& grid = series.grid;
  const std::size_t first = grid.rows_before(period.from);
  const std::size_t count = std::max(grid.rows_before(period.until), first) - first;
  const auto hash = [&](const auto& all) {
    return content_hash({reinterpret_cast<const char*>(all.data() + first), count * sizeof(all[0])});
  };
  std::string text = fmt::format("{} {} {} {} {}", series.site.latitude, series.site.longitude,
                                 series.site.elevation, format_time(grid.time(first)), grid.step.count());
  for (const auto& [name, column] : series.columns) {
    text += name + hash(column.values) + hash(column.flags);
  }
  for (const auto& model : series.weather) {
    text += fmt::format("{} {}", model->name, fmt::join(model->variables, " "));
    for (const WeatherRun& run : model->runs) {
      if (run.arrival < grid.time(first + count) && model->end_of(run) > grid.time(first)) {
        text += format_time(run.issue) + format_time(run.arrival) + format_time(run.start) +
                content_hash({reinterpret_cast<const char*>(model->row(run.first_row).data()),
                              run.rows * model->variables.size() * sizeof(float)});
      }
    }
  }
  return content_hash(text);
}

}  // namespace heliocast
