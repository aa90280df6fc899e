#include "heliocast/dataset/window_set.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dataset/definitions.h"
#include "heliocast/core/error.h"
#include "heliocast/dataset/catalogue.h"

namespace heliocast::dataset {
namespace {

/// A value in standard deviations from its mean. The model has seen nothing like one that is very far out, so
/// a needed input is clipped there, and an optional one is NaN and drops out.
float scaled(float value, const Input& input) {
  constexpr float kFarthest = 8;
  const float score = (value - input.mean) / input.deviation;
  return input.sensor > 0 && std::abs(score) > kFarthest ? kMissing
                                                         : std::clamp(score, -kFarthest, kFarthest);
}

/// Appends the frame's rows of `inputs`, scaled. Values that cannot be used stay NaN.
std::span<float> append_columns(Matrix& matrix, const std::vector<Input>& inputs, const Frame& frame) {
  const std::size_t old_size = matrix.values.size();
  matrix.values.resize(old_size + frame.size() * inputs.size());
  const std::span added = std::span(matrix.values).subspan(old_size);
  for (std::size_t column = 0; column < inputs.size(); ++column) {
    const std::unique_ptr<Source> source = make_source(inputs[column].name, frame);
    const std::span values = source->as_each_row_ended();
    for (std::size_t row = 0; row < values.size(); ++row) {
      added[row * inputs.size() + column] = scaled(values[row], inputs[column]);
    }
  }
  return added;
}

/// Puts the mean in place of each needed input that is missing along with its row's reading.
void mask_gaps(std::span<float> values, const std::vector<Input>& inputs, const Frame& frame) {
  const Column& readings = frame.series.observed();
  for (std::size_t row = 0; row < frame.size(); ++row) {
    for (std::size_t column = 0; std::isnan(readings.input(row)) && column < inputs.size(); ++column) {
      if (float& value = values[row * inputs.size() + column];
          inputs[column].sensor == 0 && std::isnan(value)) {
        value = 0;
      }
    }
  }
}

/// Clears `present` for each row whose window has a gap in one of a sensor's inputs.
void mark_gaps(std::span<float> present, std::size_t sensors, std::span<const float> values,
               const std::vector<Input>& inputs, std::size_t window) {
  for (std::size_t column = 0; column < inputs.size(); ++column) {
    std::size_t run = 0;
    for (std::size_t row = 0; row < values.size() / inputs.size(); ++row) {
      run = std::isnan(values[row * inputs.size() + column]) ? 0 : run + 1;
      if (run < window) {
        present[row * sensors + inputs[column].sensor] = 0;
      }
    }
  }
}

Interval interval_at(const Frame& frame, const InputLayout& layout, std::size_t row) {
  Interval interval{.scale = layout.target_high - layout.target_low,
                    .gain = 1000,
                    .floor = layout.target_low,
                    .ceiling = frame.series.grid.step < kHour ? kHighestIrradiance : kSolarMaximum};
  if (frame.options.sun_target()) {
    interval.gain = frame.target->scale(frame)[row];
    interval.scale = interval.gain + kIndexOffset;
    interval.floor = 0;
    interval.ceiling = frame.ceiling(row);
  }
  interval.level =
      std::isnan(frame.observed[row]) ? 0 : (frame.observed[row] - interval.floor) / interval.scale;
  interval.daytime = frame.sun.zenith[row] < physics::kDaytimeZenith;
  return interval;
}

std::vector<StartingPoint> run_weights(std::size_t leads, Seconds step) {
  constexpr double kHoursOfTrust = 2.5;
  constexpr double kHoursToHalve = 3;
  const double hours = step / (1.0 * kHour);
  std::vector<StartingPoint> weights(leads);
  for (std::size_t earlier = 0; earlier < leads; ++earlier) {
    const double start = hours * static_cast<double>(earlier);
    weights[earlier] = {.run_share = static_cast<float>(1 - std::exp(-(start + hours) / kHoursOfTrust)),
                        .history_weight = static_cast<float>(1 / (1 + start / kHoursToHalve))};
  }
  return weights;
}

void append_intervals(WindowSet& windows, const Frame& frame, std::span<const Role> roles) {
  const Values base = frame.options.from_last_value ? recent_level(frame) : Values(frame.size());
  const std::vector<bool> current = frame.is_current();
  const Column& readings = frame.series.observed();
  for (std::size_t row = 0; row < frame.size(); ++row) {
    Interval& interval = windows.intervals.emplace_back(interval_at(frame, windows.layout, row));
    interval.original_row = windows.intervals.size() - 1;
    interval.truth = readings.truth(row);
    interval.base = std::isnan(base[row]) ? kTypicalIndex : base[row];
    interval.is_current = current[row];
    interval.role = row < roles.size() && !std::isnan(interval.truth) ? roles[row] : Role::kNone;
  }
}

}  // namespace

WindowSet::WindowSet(InputLayout inputs, const FeatureOptions& options)
    : layout(std::move(inputs)),
      window(options.window),
      leads(options.leads),
      history{layout.history.size(), {}},
      context{layout.context.size(), {}},
      present{layout.sensors + 1, {}} {}

std::size_t WindowSet::append(const Frame& frame, std::span<const std::size_t> wanted,
                              std::span<const Role> roles) {
  if (frame.series.target != layout.target) {
    throw InputError("{}: the model forecasts {}, and not {}", frame.series.site.name, layout.target,
                     frame.series.target);
  }
  const std::size_t first = intervals.size();
  append_intervals(*this, frame, roles);
  const std::span new_history = append_columns(history, layout.history, frame);
  SiteSources& site = sites_.emplace_back(first);
  for (const Input& input : layout.ahead) {
    site.ahead.push_back(make_source(input.name, frame));
  }
  for (const WeatherInputs& inputs : layout.weather) {
    site.weather.push_back(std::make_shared<RunSource>(inputs, frame));
  }
  if (!layout.weather.empty() && frame.options.sun_target()) {
    run_weights_ = run_weights(leads, frame.series.grid.step);
  }
  if (frame.options.mask_gaps) {
    mask_gaps(new_history, layout.history, frame);
  }
  const std::span new_context = append_columns(context, layout.context, frame);
  present.values.resize(intervals.size() * present.columns, 1);
  const std::span new_present = std::span(present.values).subspan(first * present.columns);
  mark_gaps(new_present, present.columns, new_history, layout.history, window);
  for (const std::span<float> values : {new_history, new_context}) {
    std::ranges::replace_if(values, [](float value) { return std::isnan(value); }, 0.0F);
  }
  for (const std::size_t row : wanted) {
    if (row + leads < frame.size() && present[first + row][0] > 0) {
      issues.push_back(first + row);
      mark_gaps_ahead(first + row);
    }
  }
  return first;
}

void WindowSet::reserve(std::size_t rows) {
  intervals.reserve(rows);
  for (Matrix* matrix : {&history, &context, &present}) {
    matrix->values.reserve(rows * matrix->columns);
  }
}

const WindowSet::SiteSources& WindowSet::site_of(std::size_t row) const {
  return *std::prev(std::ranges::upper_bound(sites_, row, {}, &SiteSources::first_row));
}

void WindowSet::read_weather(std::size_t issue, std::span<float> out) const {
  const SiteSources& site = site_of(issue);
  for (std::size_t model = 0, column = 0; model < site.weather.size(); ++model) {
    site.weather[model]->read(issue - site.first_row, &out[column], out.size() / leads);
    column += RunSource::width(layout.weather[model]);
  }
}

StartingPoint WindowSet::starting_point(IssueLead pair) const {
  if (run_weights_.empty()) {
    return {};
  }
  const SiteSources& site = site_of(pair.issue);
  float sum = 0;
  float count = 0;
  for (const auto& source : site.weather) {
    if (const float level = source->level(pair.issue - site.first_row, pair.lead); !std::isnan(level)) {
      sum += level;
      ++count;
    }
  }
  if (count == 0) {
    return {};
  }
  const StartingPoint weights = run_weights_[pair.lead - 1];
  return {sum / count, intervals[pair.issue].is_current ? weights.run_share : 1, weights.history_weight};
}

bool WindowSet::lacks_runs(std::size_t issue, std::size_t model) const {
  const SiteSources& site = site_of(issue);
  return !site.weather[model]->serves(issue - site.first_row);
}

bool WindowSet::lacks_variable(std::size_t issue, std::size_t model, std::size_t variable) const {
  const SiteSources& site = site_of(issue);
  return site.weather[model]->lacks(issue - site.first_row, variable);
}

Basis WindowSet::basis(IssueLead pair) const {
  if (layout.weather.empty()) {
    return Basis::kBoth;
  }
  const SiteSources& site = site_of(pair.issue);
  const bool has_run = std::ranges::any_of(site.weather, [&](const auto& source) {
    return source->covers(pair.issue - site.first_row, pair.lead);
  });
  return basis_of(intervals[pair.issue].is_current, has_run);
}

void WindowSet::read_ahead(IssueLead first, std::size_t column, std::span<float> out) const {
  const SiteSources& site = site_of(first.issue);
  const std::size_t issue = first.issue - site.first_row;
  site.ahead[column]->read(issue, issue + first.lead, out);
  for (float& value : out) {
    value = scaled(value, layout.ahead[column]);
  }
}

void WindowSet::mark_gaps_ahead(std::size_t issue) {
  for (std::size_t column = 0; column < layout.ahead.size(); ++column) {
    if (const std::size_t sensor = layout.ahead[column].sensor; sensor > 0) {
      std::vector<float> values(leads);
      read_ahead({static_cast<std::uint32_t>(issue), 1}, column, values);
      if (std::ranges::any_of(values, [](float value) { return std::isnan(value); })) {
        present.values[issue * present.columns + sensor] = 0;
      }
    }
  }
}

}  // namespace heliocast::dataset
