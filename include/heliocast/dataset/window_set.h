#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "heliocast/dataset/input_layout.h"
#include "heliocast/dataset/source.h"

namespace heliocast::dataset {

/// A row-major matrix with a row for each interval.
struct Matrix {
  std::size_t columns = 0;
  std::vector<float> values;

  [[nodiscard]] std::span<const float> operator[](std::size_t row) const {
    return {values.data() + row * columns, columns};
  }
};

/// What turns a learner's output for an interval into a forecast, and what that is judged against. The
/// forecast is floor + gain × base + scale × output, in the target's unit, where `base` is the issue row's.
struct Interval {
  float scale;
  float gain;
  float floor;
  float ceiling;  ///< The highest forecast allowed: 0 where the sun rules out any other.
  float truth;    ///< What was observed, or NaN.
  float base;     ///< The clear-sky index that forecasts issued at the end of this row start from.
  float level;    ///< This row's reading as an input, (reading − floor) / scale, or 0 in a gap.
  bool daytime;
  Role role;
};

/// One lead of one issue.
struct IssueLead {
  std::uint32_t issue;  ///< The issue's row. The target's is `issue + lead`.
  std::uint32_t lead;
};

/// The scaled inputs of any number of sites, and the rows at which forecasts are issued. Windows are not
/// copied. The matrices hold what was known as each row ended, and only read_ahead() looks past an issue's
/// row.
struct WindowSet {
  WindowSet(InputLayout inputs, const FeatureOptions& options);

  InputLayout layout;
  std::size_t window;
  std::size_t leads;
  Matrix history;  ///< Missing values are 0, the mean.
  Matrix context;
  /// By issue row and sensor: 1 if the window has it, and 0 if it drops out. Sensor 0 is always 1.
  Matrix present;
  std::vector<Interval> intervals;
  std::vector<std::size_t> issues;

  /// Adds a site, with those of the rows `wanted` whose window has every needed input and whose targets are
  /// in the frame. Returns the row that the frame's first one became.
  std::size_t append(const Frame& frame, std::span<const std::size_t> wanted,
                     std::span<const Role> roles = {});

  /// Fills `out` with one of `layout.ahead`, scaled, for the leads from `first`'s on. NaN where it was not
  /// known at the issue time, or cannot be used.
  void read_ahead(IssueLead first, std::size_t column, std::span<float> out) const;

  [[nodiscard]] const Interval& target(IssueLead pair) const { return intervals[pair.issue + pair.lead]; }
  /// The forecast that a learner's output of 0 stands for.
  [[nodiscard]] float start(IssueLead pair) const {
    return target(pair).floor + target(pair).gain * intervals[pair.issue].base;
  }
  /// The output that would be exactly right.
  [[nodiscard]] float wanted_output(IssueLead pair) const {
    return (target(pair).truth - start(pair)) / target(pair).scale;
  }
  /// Whether the target interval has daylight, or may otherwise be above 0, so that there is something to
  /// forecast.
  [[nodiscard]] bool open(IssueLead pair) const { return target(pair).ceiling > 0; }
  /// Whether the pair is an example for `role`, such as training or validation.
  [[nodiscard]] bool serves(IssueLead pair, Role role) const {
    return target(pair).role == role && open(pair);
  }

 private:
  struct SiteSources {
    std::size_t first_row;
    std::vector<std::shared_ptr<const Source>> ahead;
  };

  /// Clears the issue's `present` for each sensor that lacks one of its leads.
  void mark_gaps_ahead(std::size_t issue);

  std::vector<SiteSources> sites_;
};

}  // namespace heliocast::dataset
