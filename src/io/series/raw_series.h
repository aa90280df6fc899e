#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heliocast/io/reader.h"
#include "io/providers/providers.h"
#include "io/table/rows.h"
#include "io/time/resample.h"

namespace heliocast::io {

/// The rows of one or more files of a site: ascending, in UTC, with no time twice.
struct RawSeries {
  struct FileLines {
    std::string name;
    /// The lines in earlier files. A stamp's line number counts through all the files.
    std::uint32_t lines_before = 0;
  };

  std::vector<FileLines> files;
  std::uint32_t line_count = 0;
  std::string format;
  ReadSettings settings;  ///< As stated, said by the file or remembered. No zone if the stamps carry offsets.
  std::string label_source;
  /// The first stamp's offset from UTC.
  Seconds utc_offset{};
  std::optional<Seconds> period;  ///< The step, if rows give both ends of their intervals.
  /// The step, if it is known from a larger set of rows than these.
  std::optional<Seconds> known_step;
  bool samples_off_centre = false;  ///< See StampReading.
  bool zone_in_header = false;
  /// Neither the file nor an option gave the coordinates, so the model's are used.
  bool place_is_assumed = false;
  bool may_hold_forecasts = false;  ///< Rows in the future are expected, and are no sign of wrong dates.
  std::vector<Field> fields;
  ParsedRows rows;
  /// Each row's step in seconds, set by snap_to_steps().
  std::vector<std::int32_t> steps;
  Texts notes;

  /// `file.csv: line 12`.
  [[nodiscard]] std::string where(std::size_t row) const;
  /// The step at which the rows begin. Throws InputError unless it divides `model_step`.
  [[nodiscard]] Seconds step(Seconds model_step) const;
  /// Sorts the rows and merges those that repeat a time. Throws InputError if their values differ.
  void order();
  /// Adds the rows of another file, which order() then sorts in. Throws InputError if it is of another site.
  void append(RawSeries other);
  /// Converts energy per row to mean power. The rows must be sorted.
  void energy_to_power(Seconds model_step);
  /// Finds each row's step, and moves its stamp onto that step's grid. The rows must be sorted.
  void snap_to_steps(Seconds model_step);
  /// Throws InputError if the grid would be too long.
  [[nodiscard]] Resampler resample(Label label, Seconds grid_step) const;
};

/// A series with no rows yet, whose settings come from `source` and from what the file says.
RawSeries begin_series(const TextTable& table, const TableLayout& layout, const Description& description,
                       const SiteFiles& source, std::vector<Field> fields);

/// Settles the order of the dates, puts the oldest row first, and makes the stamps UTC. Throws InputError.
void settle_times(RawSeries& raw, const TableLayout& layout, const SiteFiles& source);

/// One file of measurements. Throws InputError.
RawSeries read_file(TextTable& table, const SiteFiles& source, const ReadOptions& options);

/// The order of dates that `--column dmy=` or `mdy=` states, or kEither.
DateOrder date_order(const Headers& headers);

}  // namespace heliocast::io
