#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "heliocast/core/time.h"

namespace heliocast {

/// A run's values beyond this long after its start are not read. The longest common runs have 16 days.
inline constexpr Seconds kLongestRun = 17 * kDay;
/// How far back a forecast compares the runs with the readings.
inline constexpr Seconds kRunMemory = 7 * kDay;

/// One run of a weather model: its values for consecutive intervals of a site's grid.
struct WeatherRun {
  Time issue;    ///< When the run started.
  Time arrival;  ///< No forecast that is issued earlier may read it.
  Time start;    ///< The start of its first interval.
  std::size_t rows = 0;
  std::size_t first_row = 0;  ///< In WeatherRuns::values.
};

/// One weather model's runs for one site.
struct WeatherRuns {
  std::string name;
  Seconds step{};
  /// GHI comes first, if the model has it. A row that lacks the first variable counts as missing.
  std::vector<std::string> variables;
  std::vector<WeatherRun> runs;  ///< Ascending by issue time.
  std::vector<float> values;     ///< [row][variable], NaN where missing.

  [[nodiscard]] bool has_ghi() const;
  [[nodiscard]] Time end_of(const WeatherRun& run) const { return run.start + run.rows * step; }
  [[nodiscard]] std::span<const float> row(std::size_t index) const {
    return std::span(values).subspan(index * variables.size(), variables.size());
  }
  /// The runs' issue times, each once.
  [[nodiscard]] std::vector<Time> issues() const;
  /// From the first arrival to the end of the last interval. Empty without runs.
  [[nodiscard]] Period reach() const;
};

}  // namespace heliocast
