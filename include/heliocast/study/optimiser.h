#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace heliocast::study {

/// A place in the unit cube.
using Point = std::vector<double>;

/// One setting's range, which maps to a side of the cube.
struct SearchRange {
  std::string key;
  double low = 0;
  double high = 1;
  bool log = false;
  bool integer = false;

  [[nodiscard]] double value(double unit) const;
  /// A value outside the range gives the nearer end.
  [[nodiscard]] double unit(double value) const;
};

struct Observation {
  Point point;
  double value = 0;  ///< Lower is better. NaN if the trial failed.
};

/// The next `count` points to try: a Latin hypercube at first, and then those of greatest expected
/// improvement under a Gaussian process. It keeps no state, so a search resumes by replaying its history, and
/// a smaller `count` gives the first of the same points.
std::vector<Point> propose(std::span<const Observation> history, std::size_t dimensions, std::size_t count,
                           std::uint64_t seed);

}  // namespace heliocast::study
