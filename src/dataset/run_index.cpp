#include "heliocast/dataset/run_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "heliocast/core/time_series.h"

namespace heliocast::dataset {

RunIndex::RunIndex(const WeatherRuns* runs, const Grid& grid) : grid_(grid) {
  if (runs == nullptr) {
    return;
  }
  const auto for_each_entry = [&](const auto& visit) {
    for (const WeatherRun& run : runs->runs) {
      const std::ptrdiff_t offset = grid.row_at(run.start);
      for (std::size_t row = grid.rows_before(run.start); row < grid.rows_before(runs->end_of(run)); ++row) {
        if (const float* values = runs->row(run.first_row + row - offset).data(); !std::isnan(values[0])) {
          visit(row, Entry{run.arrival, run.issue, values});
        }
      }
    }
  };
  first_.resize(grid.size + 1);
  for_each_entry([&](std::size_t row, const Entry&) { ++first_[row]; });
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  entries_.resize(first_.back());
  // Each row is filled from its end, so that the newest run comes first.
  for_each_entry([&](std::size_t row, const Entry& entry) { entries_[--first_[row]] = entry; });
}

std::vector<bool> issues_with_run(const WeatherRuns& runs, const Grid& grid, std::size_t leads) {
  std::vector<bool> covered(grid.size);
  const Grid issue_times{grid.time(1), grid.step, grid.size};
  for (const WeatherRun& run : runs.runs) {
    const Time first =
        std::max<Time>(run.arrival, run.start - grid.step * static_cast<Seconds::rep>(leads - 1));
    for (std::size_t row = issue_times.rows_before(first); row < issue_times.rows_before(runs.end_of(run));
         ++row) {
      covered[row] = true;
    }
  }
  return covered;
}

ForecastSet raw_run(const WeatherRuns& runs, const Grid& grid, std::span<const std::size_t> issues,
                    std::size_t leads) {
  const RunIndex index(&runs, grid);
  ForecastSet set{.name = "raw_" + runs.name, .leads = leads, .may_have_gaps = true};
  for (const std::size_t issue : issues) {
    for (std::size_t row = issue + 1; row <= issue + leads; ++row) {
      const RunIndex::Entry* entry = index.newest(issue, static_cast<std::ptrdiff_t>(row));
      set.values.push_back(entry != nullptr ? entry->values[0] : kMissing);
    }
  }
  return set;
}

}  // namespace heliocast::dataset
