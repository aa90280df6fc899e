#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

namespace heliocast::report {

/// The least and the greatest of some values. Those that are not finite are passed over.
struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void add(double value);
  void add(std::span<const double> values);
};

struct Axis {
  struct Tick {
    double value;
    std::string label;
  };

  std::string title;
  double low = 0;  ///< The value at the left or the bottom. It may be greater than `high`.
  double high = 1;
  std::vector<Tick> ticks;
  bool grid = true;
  std::vector<Tick>
      sections;  ///< A second row of labels under an x axis, such as dates. Each starts at its value.

  /// From 0 at `low` to 1 at `high`.
  [[nodiscard]] double share(double value) const { return (value - low) / (high - low); }
};

/// Widened to round numbers.
Axis linear_axis(std::string title, Extent extent);
/// Exactly `extent`, with ticks at whole numbers.
Axis count_axis(std::string title, Extent extent);
/// For values that are base-10 logarithms.
Axis log_axis(std::string title, Extent extent);
/// Category i is at i. Labels that would collide are left out.
Axis category_axis(std::string title, std::span<const std::string> labels);
/// For `count` rows from the top down, row i at i, with room for a label above each.
Axis row_axis(std::size_t count);

}  // namespace heliocast::report
