#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "heliocast/core/forecast_block.h"
#include "heliocast/core/weather_runs.h"

namespace heliocast::dataset {

/// What a weather model's runs say of each row of a grid. Every value of a run is read through it, so this is
/// where a run that has not arrived is ruled out. The runs must outlive it.
class RunIndex {
 public:
  struct Entry {
    Time arrival;
    Time issue;
    const float* values;  ///< One for each of the runs' variables. The first is never NaN.
  };

  /// With null `runs`, it is empty.
  RunIndex(const WeatherRuns* runs, const Grid& grid);

  /// Calls `visit` on up to `most` runs that cover `row` and had arrived by the end of row `issue`, the
  /// newest first. `row` may lie outside the grid.
  template <typename Visit>
  void for_arrived(std::size_t issue, std::ptrdiff_t row, std::size_t most, const Visit& visit) const {
    if (row < 0 || row >= std::ssize(first_) - 1) {
      return;
    }
    const Time issued = grid_.time(issue + 1);
    for (std::uint32_t index = first_[row]; index < first_[row + 1] && most > 0; ++index) {
      if (entries_[index].arrival <= issued) {
        visit(entries_[index]);
        --most;
      }
    }
  }

  /// The first of those, or null.
  [[nodiscard]] const Entry* newest(std::size_t issue, std::ptrdiff_t row) const {
    const Entry* found = nullptr;
    for_arrived(issue, row, 1, [&](const Entry& entry) { found = &entry; });
    return found;
  }

 private:
  Grid grid_;
  std::vector<std::uint32_t> first_;  ///< Each row's first entry, and then the end of the last row's.
  std::vector<Entry> entries_;
};

/// By row of `grid`, whether a run that had arrived by its end covers one of the `leads` rows after it.
std::vector<bool> issues_with_run(const WeatherRuns& runs, const Grid& grid, std::size_t leads);

/// The newest run's own GHI for each lead of the issues, named `raw_` and the weather model's name.
ForecastSet raw_run(const WeatherRuns& runs, const Grid& grid, std::span<const std::size_t> issues,
                    std::size_t leads);

}  // namespace heliocast::dataset
