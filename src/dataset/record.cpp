#include "dataset/record.h"

#include <algorithm>
#include <cmath>

namespace heliocast::dataset {
namespace {

/// A typical value weighs as much as this many days of readings.
constexpr float kDaysOfTypical = 0.3F;

/// The level of each reading in daylight, and NaN elsewhere.
Values measured_levels(const Frame& frame) {
  const Column& readings = frame.series.observed();
  return soft_index(by_row(frame,
                           [&](std::size_t row) {
                             return frame.dark(row) ? kMissing : std::max(readings.input(row), 0.0F);
                           }),
                    level_scale(frame));
}

Values changes(const Frame& frame, std::size_t lag) {
  const Values levels = measured_levels(frame);
  return by_row(frame,
                [&](std::size_t row) { return row < lag ? kMissing : levels[row] - levels[row - lag]; });
}

Values sizes_of(Values values) {
  std::ranges::transform(values, values.begin(), fabsf);
  return values;
}

Values same_hour_sums(const Frame& frame, const Values& values, std::size_t days) {
  return trailing(values, days, frame.rows_a_day(), std::plus());
}

Values all_hour_sums(const Frame& frame, const Values& values, std::size_t days) {
  return same_hour_sums(frame, trailing(values, frame.rows_a_day(), 1, std::plus()), days);
}

using Sums = Values (*)(const Frame&, const Values&, std::size_t);

/// The mean of the values that are not NaN, weighted by the clear sky, and drawn a little towards `typical`
/// times the level of a clear sky.
Values mean_of(const Frame& frame, const Values& values, Sums sums, std::size_t days, float typical) {
  const Values sky = level_scale(frame);
  const Values weights =
      by_row(frame, [&](std::size_t row) { return std::isnan(values[row]) ? 0 : sky[row] + kIndexOffset; });
  const Values above =
      sums(frame,
           by_row(frame, [&](std::size_t row) { return weights[row] > 0 ? weights[row] * values[row] : 0; }),
           days);
  const Values below = sums(frame, weights, days);
  const Values day = sums(frame, sky, 1);
  return by_row(frame, [&](std::size_t row) {
    return (above[row] + kDaysOfTypical * typical * day[row]) /
           (below[row] + kDaysOfTypical * (day[row] + kIndexOffset));
  });
}

}  // namespace

Values same_hour_level(const Frame& frame, std::size_t days) {
  return mean_of(frame, measured_levels(frame), same_hour_sums, days, kTypicalIndex);
}

Values same_hour_high(const Frame& frame, std::size_t days) {
  Values levels = measured_levels(frame);
  std::ranges::replace_if(levels, [](float level) { return std::isnan(level); }, 0.0F);
  return trailing(levels, days, frame.rows_a_day(),
                  [](float one, float other) { return std::max(one, other); });
}

Values same_hour_spread(const Frame& frame, std::size_t days) {
  const Values levels = measured_levels(frame);
  const Values means = mean_of(frame, levels, same_hour_sums, days, 0);
  const Values squares =
      mean_of(frame, by_row(frame, [&](std::size_t row) { return levels[row] * levels[row]; }),
              same_hour_sums, days, 0);
  return by_row(frame, [&](std::size_t row) {
    return std::sqrt(std::max(squares[row] - means[row] * means[row], 0.0F));
  });
}

Values same_hour_change(const Frame& frame, std::size_t days) {
  return mean_of(frame, changes(frame, 1), same_hour_sums, days, 0);
}

Values same_hour_variability(const Frame& frame, std::size_t days) {
  return mean_of(frame, sizes_of(changes(frame, 1)), same_hour_sums, days, 0.1F);
}

Values record_level(const Frame& frame, std::size_t days) {
  return mean_of(frame, measured_levels(frame), all_hour_sums, days, kTypicalIndex);
}

Values record_variability(const Frame& frame, std::size_t days, std::size_t lag) {
  return mean_of(frame, sizes_of(changes(frame, lag)), all_hour_sums, days, lag == 1 ? 0.1F : 0.2F);
}

Values record_length(const Frame& frame, std::size_t days) {
  const Values levels = measured_levels(frame);
  const Values counts = all_hour_sums(
      frame, by_row(frame, [&](std::size_t row) { return std::isnan(levels[row]) ? 0 : 1; }), days);
  return by_row(frame, [&](std::size_t row) {
    return std::log1p(2 * counts[row] / static_cast<float>(frame.rows_a_day()));
  });
}

}  // namespace heliocast::dataset
