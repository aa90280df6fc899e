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

void append_intervals(WindowSet& windows, const Frame& frame, std::span<const Role> roles) {
  const Values base = frame.options.from_last_value ? recent_level(frame) : Values(frame.size());
  const Column& readings = frame.series.observed();
  for (std::size_t row = 0; row < frame.size(); ++row) {
    Interval& interval = windows.intervals.emplace_back(interval_at(frame, windows.layout, row));
    interval.truth = readings.truth(row);
    interval.base = std::isnan(base[row]) ? 0.7F : base[row];  // A typical index, after a day with no sun.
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

void WindowSet::read_ahead(IssueLead first, std::size_t column, std::span<float> out) const {
  const SiteSources& site =
      *std::prev(std::ranges::upper_bound(sites_, first.issue, {}, &SiteSources::first_row));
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
