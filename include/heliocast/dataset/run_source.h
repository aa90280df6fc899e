#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "heliocast/dataset/input_layout.h"
#include "heliocast/dataset/run_index.h"

namespace heliocast::dataset {

/// How far past its last lead a forecast reads a run.
inline constexpr Seconds kRunMargin = 8 * kHour;

/// The time from a run's start to the end of a row.
inline float age_in_hours(const RunIndex::Entry& entry, const Grid& grid, std::size_t row) {
  return static_cast<float>((grid.time(row + 1) - entry.issue) / (1.0 * kHour));
}

/// The features of one weather model at one site, for each lead, as they were known at an issue time. They
/// are listed in docs/method.md. Each is of about unit size, and is 0 where it is unknown.
class RunSource {
 public:
  /// The columns that hold a clear-sky index, as kIndexGain × (index − kTypicalIndex).
  static constexpr std::array<std::size_t, 4> kLevelColumns{4, 5, 6, 7};
  static constexpr float kIndexGain = 3;
  /// The columns from here on tell one spell of weather from another: the errors over a day and a week, and
  /// then, from kGhiColumns on, the other variables.
  static constexpr std::size_t kFirstSlowColumn = 24;
  static constexpr std::size_t kGhiColumns = 26;

  /// The frame may lack that weather model. Throws InputError if its runs lack GHI and the inputs have it, or
  /// the other way round.
  RunSource(WeatherInputs inputs, const Frame& frame);

  /// The variable that each column is made from.
  static std::vector<std::string> column_variables(const WeatherInputs& inputs);
  static std::size_t width(const WeatherInputs& inputs);

  /// Writes width() values for each lead, `stride` apart. `out` must hold zeros.
  void read(std::size_t issue, float* out, std::size_t stride) const;

  [[nodiscard]] bool covers(std::size_t issue, std::size_t lead) const {
    return newest(issue, lead, 0) != nullptr;
  }
  /// Whether some lead has a run.
  [[nodiscard]] bool serves(std::size_t issue) const;
  /// Whether some lead has a run, and none has that one of the inputs' variables.
  [[nodiscard]] bool lacks(std::size_t issue, std::size_t variable) const;
  /// The run's clear-sky index over the hours around a lead, or NaN if it has none for that lead.
  [[nodiscard]] float level(std::size_t issue, std::size_t lead) const;

 private:
  class View;

  [[nodiscard]] const RunIndex::Entry* newest(std::size_t issue, std::size_t lead,
                                              std::ptrdiff_t hours) const {
    return index_.newest(issue, static_cast<std::ptrdiff_t>(issue + lead) + hours * rows_an_hour_);
  }
  /// How far the readings lay above the run over the last daylight, the last day and the last week.
  [[nodiscard]] std::array<float, 3> errors_so_far(std::size_t issue) const;

  WeatherInputs inputs_;
  /// Keeps alive the runs that the index points into.
  std::vector<std::shared_ptr<const WeatherRuns>> owner_;
  RunIndex index_;
  Grid grid_;
  std::size_t leads_;
  std::ptrdiff_t rows_an_hour_;
  std::vector<std::ptrdiff_t> columns_;  ///< Where the runs have each of the inputs' variables, or -1.
  std::vector<float> sky_;               ///< By row, what GHI is divided by to give its index.
  std::vector<float> readings_;          ///< By row, with no gap filled.
};

/// How many features a model's weather models give for one lead.
std::size_t weather_width(const InputLayout& layout);

}  // namespace heliocast::dataset
