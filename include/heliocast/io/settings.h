#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heliocast/core/label.h"
#include "heliocast/core/local_clock.h"
#include "heliocast/core/time.h"
#include "heliocast/core/weather_runs.h"

namespace heliocast::io {

/// How to read a file: the settings that the file itself may not state.
struct ReadSettings {
  std::optional<double> latitude;
  std::optional<double> longitude;
  std::optional<double> elevation;
  std::optional<std::string> zone;  ///< `UTC`, `+05:30` or `Europe/Berlin`.
  std::optional<Label> label;
  /// The header of each quantity's column. That of the times is under `time`, or under `dmy` or `mdy` if its
  /// dates have the day or the month first.
  std::map<std::string, std::string> headers;
  /// The unit of each quantity's column, where `--unit` gave one.
  std::map<std::string, std::string> units;

  /// Takes from `other` what is not set here.
  void fill_from(const ReadSettings& other);
  bool operator==(const ReadSettings&) const = default;
};

/// The name of a weather model that neither the user nor its file names.
inline constexpr std::string_view kUnnamedWeather = "weather";
inline constexpr Seconds kUsualWeatherDelay = 6 * kHour;

/// How to read a weather model's files.
struct WeatherSettings {
  ReadSettings table;            ///< Only its zone, label, headers and units are used.
  std::optional<Seconds> delay;  ///< From a run's start to its arrival.
  /// By header, whether a column is accumulated since the run's start. One run alone may not show it.
  std::map<std::string, bool> accumulated;
};

/// What one `--weather` or `--forecast`, or one cell of a site list, names.
struct NamedFiles {
  std::string name;  ///< Empty if it gives none.
  std::vector<std::filesystem::path> files;

  bool operator==(const NamedFiles&) const = default;
};

using WeatherFiles = NamedFiles;

/// The files of one site.
struct SiteFiles {
  std::string name;  ///< If empty, the site is named after the first file.
  std::vector<std::filesystem::path> files;
  ReadSettings stated;      ///< From options or a site list. It wins over the files.
  ReadSettings remembered;  ///< From a model. It serves only where the files and `stated` are silent.
  std::string problem;      ///< What is wrong with its line in a site list. Reading the site throws it.
  std::vector<WeatherFiles> weather;
  WeatherSettings weather_stated;
  std::map<std::string, WeatherSettings> weather_remembered;  ///< By weather model.
  std::optional<LocalClock> local;                            ///< From a site list.

  /// The cells of a site list's line, by their headers in lower case.
  std::map<std::string, std::string> listed;

  /// `name`, or else that of the first file.
  [[nodiscard]] std::string site_name() const;
};

struct ReadOptions {
  Seconds step = kHour;
  /// Columns to read besides the standard ones, if the files have them: `clear_sky_ghi`, `clear_sky_dni` or
  /// any header. The series holds them under these names.
  std::vector<std::string> extra_columns;
  /// More columns like those, which are measurements and so have no values in the future.
  std::vector<std::string> observed_columns;
  /// The weather models that a trained model reads. If there are any, the runs must be of one of them.
  std::vector<std::string> weather_names;
  /// How long before a live forecast's issue time its model compares the runs with the readings.
  Seconds run_memory = kRunMemory;
  bool trust_clock = false;  ///< Do not refuse a clock that disagrees with the sun.
  /// Records a failed check of the label, the clock or the units in ReadingSummary::refusal, and goes on.
  bool describe_only = false;
  /// The rows that will be used. A site is refused if much of them is in another unit.
  Period period;
  /// Only the latest rows will be used, so faults in the others are flagged and never refused.
  bool live = false;
  /// With `live`, the issue time, if it is not that of the latest reading.
  std::optional<Time> issue;
};

}  // namespace heliocast::io
