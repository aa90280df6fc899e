#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heliocast/data/clock.h"
#include "heliocast/data/settings.h"

namespace heliocast::data {

struct ForecastFileOptions {
  Seconds step = kHour;  ///< The observations'. Finer forecasts are averaged to it.
  /// Of these, only the zone, the label, the unit and the headers count. A header may be given for `ghi`,
  /// `time`, `dmy`, `mdy`, `issue_time`, `lead`, `site`, or a quantile such as `p10`. They win over what the
  /// file says.
  ReadSettings stated;
  /// The observations' `Reading::settings`. Their zone, label and order of dates serve where the file and
  /// `stated` are silent.
  ReadSettings observed;
  /// If set, finer forecasts keep their own step, where that is a multiple of this and divides `step`.
  std::optional<Seconds> finest;
};

struct ForecastRow {
  std::string site;              ///< Empty if the file has no such column.
  Time issue;                    ///< The file's issue time, or else `start` less `lead - 1` steps.
  Time start;                    ///< Of the interval that is forecast, which lasts one step.
  std::size_t lead = 1;          ///< The first interval that starts at or after `issue` is lead 1.
  float ghi = 0;                 ///< W/m². NaN if the cell is blank.
  float clear_sky = kMissing;    ///< The file's own, if it has a column `clear_sky_ghi`.
  std::vector<float> quantiles;  ///< One for each level, ascending. NaN where the cell is empty.
};

struct ForecastFile {
  std::string header;             ///< Of the column that `ghi` came from.
  std::vector<double> levels;     ///< Ascending: 0.1 for a column `p10`.
  std::vector<ForecastRow> rows;  ///< By site, issue time and lead, with no repeats. Never empty.
  std::vector<std::string> notes;
  Seconds step{};           ///< Of the rows.
  Seconds own_step{};       ///< The file's. If it is finer, the rows are means.
  bool has_issues = false;  ///< The file gives issue times or leads.
  StampReading stamps;
  std::string unit;  ///< That `ghi` was converted from. Empty if none was stated.
};

/// Reads the output of `forecast`, several such outputs joined, or anyone's table of times and forecasts.
/// With neither an issue time nor a lead, each row is lead 1. Rows for intervals that had begun by their
/// issue time are no forecasts, and are left out. Throws InputError.
ForecastFile read_forecast_file(const std::filesystem::path& path, const ForecastFileOptions& options);

/// Gives one site's forecasts the checks of the unit and the clock that its observations had. `file` is the
/// one that a refusal names. Throws InputError.
void check_forecasts(std::span<const ForecastRow* const> rows, const ForecastFile& file,
                     const TimeSeries& observed, bool trust_clock);

/// False for a value that stands for "no forecast", such as 9999.
bool is_possible(const ForecastRow& row);

}  // namespace heliocast::data
