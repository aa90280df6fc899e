#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heliocast/io/settings.h"
#include "io/table/text_table.h"
#include "io/time/stamps.h"

namespace heliocast::io {

using Headers = std::map<std::string, std::string>;

/// What `--column` may name besides quantities: the time, and dates with the day or the month first.
inline constexpr std::string_view kTimeKeys = "time dmy mdy";

/// Where a table keeps its times. An index of -1 is a column that it lacks.
struct TimeColumns {
  int stamp = -1;  ///< A date, perhaps with a time of day.
  int end = -1;    ///< The end of the interval that `stamp` starts.
  int year = -1;
  int month = -1;
  int day = -1;
  int day_of_year = -1;
  int clock = -1;  ///< A time of day, or an hour.
  int minute = -1;
  int second = -1;
  bool decimal_hours = false;  ///< `clock` holds 13.5 for 13:30.
  /// The header marks the column as a time, so this was not inferred from the cells alone.
  bool named = false;

  // What the header says of them.
  std::optional<Label> label;
  std::optional<Seconds> offset;
  DateOrder order = DateOrder::kEither;

  /// The column that a message quotes.
  [[nodiscard]] int first() const { return stamp >= 0 ? stamp : year; }
  /// Whether a column is a part of the time.
  [[nodiscard]] bool holds(int column) const;
  [[nodiscard]] std::optional<Stamp> read(const Cells& row) const;
  /// The length of a row's interval, if the row gives both of its ends.
  [[nodiscard]] std::optional<Seconds> period(const Cells& row) const;
};

/// Each header's key, without what it says of the zone, the spelling or the unit.
std::vector<std::string> time_keys(std::span<const std::string> names);

/// Finds the time columns from a header and a row below it. `headers` may name the column.
std::optional<TimeColumns> find_time_columns(std::span<const std::string> names, const Cells& row,
                                             const Headers& headers);

/// The column that holds when a forecast was made, or -1.
int find_issue_column(std::span<const std::string> names);

}  // namespace heliocast::io
