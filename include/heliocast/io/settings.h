#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heliocast/core/label.h"
#include "heliocast/core/time.h"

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

/// The files of one site.
struct SiteFiles {
  std::string name;  ///< If empty, the site is named after the first file.
  std::vector<std::filesystem::path> files;
  ReadSettings stated;      ///< From options or a site list. It wins over the files.
  ReadSettings remembered;  ///< From a model. It serves only where the files and `stated` are silent.
  std::string problem;      ///< What is wrong with its line in a site list. Reading the site throws it.
};

struct ReadOptions {
  Seconds step = kHour;
  /// Columns to read besides the standard ones, if the files have them: `clear_sky_ghi`, `clear_sky_dni` or
  /// any header. The series holds them under these names.
  std::vector<std::string> extra_columns;
  bool trust_clock = false;  ///< Do not refuse a clock that disagrees with the sun.
  /// Records a failed check of the label, the clock or the units in ReadingSummary::refusal, and goes on.
  bool describe_only = false;
  /// The rows that will be used. A site is refused if much of them is in another unit.
  Period period;
  /// Only the latest rows will be used, so faults in the others are flagged and never refused.
  bool live = false;
};

}  // namespace heliocast::io
