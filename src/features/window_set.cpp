#include "heliocast/features/window_set.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "features/definitions.h"
#include "heliocast/features/catalogue.h"

namespace heliocast::features {
namespace {

// Standard deviations. A needed input is clipped here, and an optional one drops out: the model has not seen
// its like.
constexpr float kFarthest = 8;
constexpr float kHighestGhi = 2220;  // BSRN's "physically possible" limit with the sun overhead, in W/m².
constexpr float kHighestHourlyGhi = 1415;  // The most that reaches the top of the atmosphere.

/// Appends the frame's rows of `inputs`, scaled. Values that cannot be used stay NaN.
std::span<float> append_columns(Matrix& matrix, const std::vector<Input>& inputs, const Frame& frame) {
  const std::size_t old_size = matrix.values.size();
  matrix.values.resize(old_size + frame.size() * inputs.size());
  const std::span added = std::span(matrix.values).subspan(old_size);
  for (std::size_t column = 0; column < inputs.size(); ++column) {
    const Input& input = inputs[column];
    const Values values = compute(input.name, frame);
    for (std::size_t row = 0; row < values.size(); ++row) {
      const float score = (values[row] - input.mean) / input.deviation;
      const bool foreign = input.sensor > 0 && std::abs(score) > kFarthest;
      added[row * inputs.size() + column] = foreign ? kMissing : std::clamp(score, -kFarthest, kFarthest);
    }
  }
  return added;
}

/// Clears `present` for each row that has a gap of a sensor's among the `length` rows that end `shift` rows
/// later.
void mark_gaps(std::span<float> present, std::size_t sensors, std::span<const float> values,
               const std::vector<Input>& inputs, std::size_t length, std::size_t shift) {
  for (std::size_t column = 0; column < inputs.size(); ++column) {
    const std::size_t sensor = inputs[column].sensor;
    if (sensor == 0 && shift > 0) {
      continue;  // Only the level of an earlier day can be missing, and its mean stands in.
    }
    std::size_t run = 0;
    for (std::size_t row = 0; row < values.size() / inputs.size(); ++row) {
      run = std::isnan(values[row * inputs.size() + column]) ? 0 : run + 1;
      if (run < length && row >= shift) {
        present[(row - shift) * sensors + sensor] = 0;
      }
    }
  }
}

Interval interval_at(const Frame& frame, const Layout& layout, std::size_t row) {
  Interval interval{.scale = layout.ghi_high - layout.ghi_low,
                    .gain = 1000,
                    .floor = layout.ghi_low,
                    .ceiling = frame.series.grid.step < kHour ? kHighestGhi : kHighestHourlyGhi};
  if (frame.options.sun_target()) {
    interval.gain = frame.feature_sky[row];
    interval.scale = interval.gain + kIndexOffset;
    interval.floor = 0;
    interval.ceiling = frame.ceiling(row);
  }
  interval.level = std::isnan(frame.ghi[row]) ? 0 : (frame.ghi[row] - interval.floor) / interval.scale;
  interval.daytime = frame.sun.zenith[row] < physics::kDaytimeZenith;
  return interval;
}

void append_intervals(WindowSet& windows, const Frame& frame, std::span<const Role> roles) {
  const Values base = frame.options.from_last_value ? recent_level(frame) : Values(frame.size());
  const Column& ghi = frame.series.ghi();
  for (std::size_t row = 0; row < frame.size(); ++row) {
    Interval& interval = windows.intervals.emplace_back(interval_at(frame, windows.layout, row));
    interval.truth = ghi.truth(row);
    interval.base = std::isnan(base[row]) ? 0.7F : base[row];  // A typical index, after a day with no sun.
    interval.role = row < roles.size() && !std::isnan(interval.truth) ? roles[row] : Role::kNone;
  }
}

}  // namespace

WindowSet::WindowSet(Layout inputs, const FeatureOptions& options)
    : layout(std::move(inputs)),
      window(options.window),
      leads(options.leads),
      history{layout.history.size(), {}},
      ahead{layout.ahead.size(), {}},
      context{layout.context.size(), {}},
      present{layout.sensors + 1, {}} {}

std::size_t WindowSet::append(const Frame& frame, std::span<const std::size_t> wanted,
                              std::span<const Role> roles) {
  const std::size_t first = intervals.size();
  append_intervals(*this, frame, roles);
  const std::span new_history = append_columns(history, layout.history, frame);
  const std::span new_ahead = append_columns(ahead, layout.ahead, frame);
  const std::span new_context = append_columns(context, layout.context, frame);
  present.values.resize(intervals.size() * present.columns, 1);
  const std::span new_present = std::span(present.values).subspan(first * present.columns);
  mark_gaps(new_present, present.columns, new_history, layout.history, window, 0);
  mark_gaps(new_present, present.columns, new_ahead, layout.ahead, leads, leads);
  for (const std::span<float> values : {new_history, new_ahead, new_context}) {
    std::ranges::replace_if(values, [](float value) { return std::isnan(value); }, 0.0F);
  }
  for (const std::size_t row : wanted) {
    if (row + leads < frame.size() && present[first + row][0] > 0) {
      issues.push_back(first + row);
    }
  }
  return first;
}

}  // namespace heliocast::features
