#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "heliocast/dataset/input_layout.h"
#include "heliocast/dataset/run_source.h"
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
/// forecast is floor + gain × index + scale × output, in the target's unit, where the index is its
/// StartingPoint's.
struct Interval {
  float scale;
  float gain;
  float floor;
  float ceiling;  ///< The highest forecast allowed: 0 where the sun rules out any other.
  float truth;    ///< What was observed, or NaN.
  float base;     ///< The clear-sky index that forecasts issued at the end of this row start from.
  float level;    ///< This row's reading as an input, (reading − floor) / scale, or 0 in a gap.
  std::uint32_t original_row;  ///< The row that it is a copy of, or else its own.
  bool daytime;
  bool is_current;  ///< A forecast that is issued at the end of this row has a recent reading.
  Role role;
};

/// One lead of one issue.
struct IssueLead {
  std::uint32_t issue;  ///< The issue's row. The target's is `issue + lead`.
  std::uint32_t lead;
};

/// The clear-sky index that a forecast starts from: the issue row's Interval::base, which gives way to the
/// weather runs' index as the lead grows.
struct StartingPoint {
  float run_level = 0;
  float run_share = 0;
  /// The factor on what a network has read in the window. Where a run serves, it fades with the lead, or the
  /// network would learn to tell the training days apart by their windows.
  float history_weight = 1;

  [[nodiscard]] float index(float base) const { return base + run_share * (run_level - base); }
};

/// The scaled inputs of any number of sites, and the rows at which forecasts are issued. Windows are not
/// copied. The matrices hold what was known as each row ended, and only the sources look past an issue's row.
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
  /// The rows from here on are copies of earlier ones, with simulated outages.
  std::size_t first_copied_row = SIZE_MAX;

  /// Adds a site, with those of the rows `wanted` whose window has every needed input and whose targets are
  /// in the frame. Returns the row that the frame's first one became.
  std::size_t append(const Frame& frame, std::span<const std::size_t> wanted,
                     std::span<const Role> roles = {});

  /// Makes room for so many rows in all, since growing would double the memory for a moment.
  void reserve(std::size_t rows);

  /// Fills `out` with one of `layout.ahead`, scaled, for the leads from `first`'s on. NaN where it was not
  /// known at the issue time, or cannot be used.
  void read_ahead(IssueLead first, std::size_t column, std::span<float> out) const;

  /// Fills `out`, which holds zeros, with an issue's weather features, [lead − 1][feature].
  void read_weather(std::size_t issue, std::span<float> out) const;
  /// Whether none of the issue's leads has a run of that weather model.
  [[nodiscard]] bool lacks_runs(std::size_t issue, std::size_t model) const;
  /// Whether it has runs, and they lack that variable throughout.
  [[nodiscard]] bool lacks_variable(std::size_t issue, std::size_t model, std::size_t variable) const;
  [[nodiscard]] StartingPoint starting_point(IssueLead pair) const;
  [[nodiscard]] Basis basis(IssueLead pair) const;

  [[nodiscard]] const Interval& target(IssueLead pair) const { return intervals[pair.issue + pair.lead]; }
  /// The forecast that a learner's output of 0 stands for.
  [[nodiscard]] float start(IssueLead pair) const {
    return target(pair).floor + target(pair).gain * starting_point(pair).index(intervals[pair.issue].base);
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
    std::vector<std::shared_ptr<const RunSource>> weather;
  };

  [[nodiscard]] const SiteSources& site_of(std::size_t row) const;

  /// Clears the issue's `present` for each sensor that lacks one of its leads.
  void mark_gaps_ahead(std::size_t issue);

  std::vector<SiteSources> sites_;
  /// By lead − 1, how a run weighs against a recent reading. Empty if the runs have no share.
  std::vector<StartingPoint> run_weights_;
};

}  // namespace heliocast::dataset
