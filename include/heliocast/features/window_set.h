#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "heliocast/features/layout.h"

namespace heliocast::features {

/// A row-major matrix with a row for each interval.
struct Matrix {
  std::size_t columns = 0;
  std::vector<float> values;

  [[nodiscard]] std::span<const float> operator[](std::size_t row) const {
    return {values.data() + row * columns, columns};
  }
};

/// What turns a learner's output for a target interval into GHI, and what that is judged against.
struct Interval {
  float scale;    ///< W/m² for each unit of output.
  float gain;     ///< W/m² for each unit of the issue row's `base`.
  float floor;    ///< W/m² at an output and a base of 0.
  float ceiling;  ///< The highest forecast allowed: 0 where the sun rules out any other.
  float truth;    ///< The observed GHI, or NaN.
  float base;     ///< The level that forecasts issued at the end of this row start from.
  float level;    ///< This row's GHI as an input, (GHI − floor) / scale, or 0 in a gap.
  bool daytime;
  Role role;
};

/// One lead of one issue.
struct Pair {
  std::uint32_t issue;  ///< The issue's row. The target's is `issue + lead`.
  std::uint32_t lead;
};

/// The scaled inputs of any number of sites, and the rows at which forecasts are issued. Windows are not
/// copied. Only features known in advance are in `ahead`, and nothing else is read past an issue's row.
struct WindowSet {
  WindowSet(Layout inputs, const FeatureOptions& options);

  Layout layout;
  std::size_t window;
  std::size_t leads;
  Matrix history;  ///< Missing values are 0, the mean.
  Matrix ahead;
  Matrix context;
  Matrix present;  ///< By issue row and sensor: 1 if the window has it, and 0 if it drops out. Sensor 0 is
                   ///< always 1.
  std::vector<Interval> intervals;
  std::vector<std::size_t> issues;

  /// Adds a site, with those of the rows `wanted` whose window has every needed input and whose targets are
  /// in the frame. Returns the row that the frame's first one became.
  std::size_t append(const Frame& frame, std::span<const std::size_t> wanted,
                     std::span<const Role> roles = {});

  [[nodiscard]] const Interval& target(Pair pair) const { return intervals[pair.issue + pair.lead]; }
  /// The forecast at an output of 0, in W/m².
  [[nodiscard]] float start(Pair pair) const {
    return target(pair).floor + target(pair).gain * intervals[pair.issue].base;
  }
  /// The output that would be exactly right.
  [[nodiscard]] float wanted_output(Pair pair) const {
    return (target(pair).truth - start(pair)) / target(pair).scale;
  }
  /// Whether there is anything to forecast.
  [[nodiscard]] bool open(Pair pair) const { return target(pair).ceiling > 0; }
  /// Whether it is an example to learn from, or to validate on.
  [[nodiscard]] bool serves(Pair pair, Role role) const { return target(pair).role == role && open(pair); }
};

}  // namespace heliocast::features
