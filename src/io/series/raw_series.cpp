#include "io/series/raw_series.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "heliocast/core/error.h"
#include "io/limits.h"
#include "io/time/steps.h"

namespace heliocast::io {
namespace {

/// Whether two files are of different places. False if either has no coordinates.
bool are_apart(const ReadSettings& one, const ReadSettings& other) {
  return one.latitude && one.longitude && other.latitude && other.longitude &&
         !same_place({"", *one.latitude, *one.longitude}, {"", *other.latitude, *other.longitude});
}

/// Row `kept` takes the values that it lacks from row `repeat`.
void merge_repeat(RawSeries& raw, std::uint32_t kept, std::uint32_t repeat) {
  for (std::size_t field = 0; field < raw.fields.size(); ++field) {
    std::vector<float>& values = raw.rows.values[field];
    if (std::isnan(values[kept])) {
      values[kept] = values[repeat];
    } else if (!std::isnan(values[repeat]) && values[repeat] != values[kept]) {
      throw InputError(
          "{} and {} give different values of {} for {}; remove one, or if the clock went back, give its "
          "zone with --tz",
          raw.where(kept), raw.where(repeat), raw.fields[field].name,
          format_time(raw.rows.stamps[kept].time));
    }
  }
}

}  // namespace

std::string RawSeries::where(std::size_t row) const {
  const std::uint32_t line = rows.stamps[row].line;
  const FileLines& file = *std::prev(std::ranges::lower_bound(files, line, {}, &FileLines::lines_before));
  return fmt::format("{}: line {}", file.name, line - file.lines_before);
}

Seconds RawSeries::step(Seconds model_step) const {
  const Seconds own = period ? *period : known_step ? *known_step : first_step(rows.stamps, model_step);
  if (own >= kDay) {
    throw InputError("{}: its rows are {} apart, like daily or monthly sums; give hourly or finer data",
                     files[0].name, format_duration(own));
  }
  if (model_step % own != Seconds{0}) {
    throw InputError(
        "{}: its rows are {} apart, which cannot be averaged to a step of {}; give finer data, or --step {}",
        files[0].name, format_duration(own), format_duration(model_step), format_duration(own));
  }
  return own;
}

void RawSeries::order() {
  const std::vector<Stamp>& stamps = rows.stamps;
  if (std::ranges::adjacent_find(stamps, std::greater_equal{}, &Stamp::time) != stamps.end()) {
    std::vector<std::uint32_t> indices(stamps.size());
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::stable_sort(indices, {}, [&](std::uint32_t row) { return stamps[row].time; });
    std::size_t kept = 0;
    for (std::size_t next = 1; next < indices.size(); ++next) {
      if (stamps[indices[next]].time == stamps[indices[kept]].time) {
        merge_repeat(*this, indices[kept], indices[next]);
      } else {
        indices[++kept] = indices[next];
      }
    }
    rows = rows.select(std::span(indices).first(kept + 1));
  }
  if (stamps.back().time - stamps.front().time > std::chrono::years{kMaxYears}) {
    throw InputError("{} and {} are further apart than the limit of {} years; correct the year", where(0),
                     where(stamps.size() - 1), kMaxYears);
  }
}

void RawSeries::append(RawSeries other) {
  const std::string& name = other.files[0].name;
  if (are_apart(settings, other.settings)) {
    throw InputError("{} and {} are of different sites; list them in a file for --sites", files[0].name,
                     name);
  }
  if (settings.label != other.settings.label) {
    throw InputError(
        "{} and {} differ in what a stamp marks; if they do not, give --label, and else convert each with "
        "'heliocast features'",
        files[0].name, name);
  }
  if (line_count + other.line_count > kMaxLines) {
    throw InputError("{}: takes the site past the limit of {} lines; give a shorter period", name, kMaxLines);
  }
  settings.fill_from(other.settings);
  period = period == other.period ? period : std::nullopt;
  for (std::size_t index = 0; index < other.fields.size(); ++index) {
    const std::size_t field =
        std::ranges::find(fields, other.fields[index].name, &Field::name) - fields.begin();
    if (field == fields.size()) {
      fields.push_back(other.fields[index]);
      rows.values.emplace_back(rows.stamps.size(), kMissing);
    }
    std::ranges::copy(other.rows.values[index], std::back_inserter(rows.values[field]));
  }
  for (Stamp stamp : other.rows.stamps) {
    stamp.line += line_count;
    rows.stamps.push_back(stamp);
  }
  for (std::vector<float>& values : rows.values) {
    values.resize(rows.stamps.size(), kMissing);
  }
  files.push_back({name, std::exchange(line_count, line_count + other.line_count)});
  may_hold_forecasts |= other.may_hold_forecasts;
  for (std::string& note : other.notes) {
    if (std::ranges::count(notes, note) == 0) {
      notes.push_back(std::move(note));
    }
  }
}

void RawSeries::energy_to_power(Seconds model_step) {
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (const Unit* unit = fields[index].unit; unit != nullptr && unit->per_row) {
      const auto lengths = row_steps(rows.stamps, step(model_step), model_step);
      std::vector<float>& values = rows.values[index];
      for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = static_cast<float>(values[row] * (unit->scale / lengths[row]));
      }
    }
  }
}

void RawSeries::snap_to_steps(Seconds model_step) {
  steps = row_steps(rows.stamps, step(model_step), model_step);
  for (std::size_t row = 0; !period && row < steps.size(); ++row) {
    rows.stamps[row].time = snap(rows.stamps[row].time, Seconds{steps[row]});
  }
}

Resampler RawSeries::resample(Label label, Seconds grid_step) const {
  const std::vector<Stamp>& stamps = rows.stamps;
  if (std::cmp_greater((stamps.back().time - stamps.front().time) / grid_step, kMaxLines)) {
    throw InputError(
        "{} and {} are further apart than the limit of {} steps of {}; correct the year, or give a shorter "
        "period",
        where(0), where(stamps.size() - 1), kMaxLines, format_duration(grid_step));
  }
  return {stamps, steps, label, grid_step};
}

}  // namespace heliocast::io
