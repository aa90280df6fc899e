#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heliocast/io/settings.h"
#include "heliocast/quality/clock.h"

namespace heliocast::io {

struct ForecastFileOptions {
  /// The observations' step. Finer forecasts are averaged to it.
  Seconds step = kHour;
  /// What the user stated, which overrides the file. Only the zone, the label, the unit and the headers are
  /// used. A header may be given for `ghi`, `time`, `dmy`, `mdy`, `issue_time`, `lead`, `site`, or a quantile
  /// such as `p10`.
  ReadSettings stated;
  /// The observations' `Reading::settings`. Their zone, label and order of dates serve where the file and
  /// `stated` are silent.
  ReadSettings observed;
  /// If set, finer forecasts keep their own step, where that is a multiple of this and divides `step`.
  std::optional<Seconds> finest;
};

/// The forecasts of one issue for consecutive intervals at one site.
struct ForecastRun {
  Time issue;  ///< The file's issue time, or else the one that its leads imply.
  /// The start of the first interval.
  Time start;
  /// An index into ForecastFile::sites.
  std::uint32_t site = 0;
  std::uint32_t first_lead = 1;  ///< The first interval that starts at or after `issue` is lead 1.
  std::uint32_t count = 0;
  /// The run's first row in ForecastFile::values.
  std::uint32_t first_row = 0;
};

/// One interval of a run, in W/m². It points into its file.
struct ForecastRow {
  Time start;
  std::size_t lead = 1;
  float value = 0;                   ///< NaN if the cell is blank.
  float clear_sky = kMissing;        ///< The file's own, if it has a column `clear_sky_ghi`.
  std::span<const float> quantiles;  ///< One for each level, ascending. NaN where the cell is empty.

  /// False for a value that stands for "no forecast", such as 9999.
  [[nodiscard]] bool is_possible() const { return is_conceivable(value, Dimension::kIrradiance); }
};

struct ForecastFile {
  /// The header of the column that the forecasts came from.
  std::string header;
  std::vector<double> levels;  ///< Ascending: 0.1 for a column `p10`.
  /// The sites' names, sorted. A file with no site column has one site, with an empty name.
  std::vector<std::string> sites;
  std::vector<ForecastRun> runs;  ///< By site, issue time and lead, with no repeats. Never empty.
  /// The number of values in each row of `values`.
  std::size_t width = 1;
  std::vector<float> values;  ///< [row][the forecast, its quantiles, and the clear sky if there is one]
  std::vector<std::string> notes;
  /// The step of the rows held here.
  Seconds step{};
  /// The file's own step. If it is finer than `step`, the rows are means.
  Seconds own_step{};
  bool has_issues = false;  ///< The file gives issue times or leads.
  quality::StampReading stamps;
  /// The unit that `ghi` was converted from. Empty if none was stated.
  std::string unit;

  [[nodiscard]] ForecastRow row(const ForecastRun& run, std::size_t index) const;
};

/// Reads the output of `forecast`, several such outputs joined, or anyone's table of times and forecasts.
/// With neither an issue time nor a lead, each row is lead 1. Rows for intervals that had begun by their
/// issue time are no forecasts, and are left out. Throws InputError.
ForecastFile read_forecast_file(const std::filesystem::path& path, const ForecastFileOptions& options);

/// A run, and the file that it is from.
struct FiledRun {
  const ForecastFile* file;
  ForecastRun run;
};

template <typename Visit>
void for_each_row(std::span<const FiledRun> runs, const Visit& visit) {
  for (const auto& [file, run] : runs) {
    for (std::size_t index = 0; index < run.count; ++index) {
      visit(file->row(run, index));
    }
  }
}

/// Checks the unit and the clock of one site's forecasts, as was done for its observations. `runs` must not
/// be empty. Throws InputError.
void check_forecasts(std::span<const FiledRun> runs, const TimeSeries& observed, bool trust_clock);

}  // namespace heliocast::io
