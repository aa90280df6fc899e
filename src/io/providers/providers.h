#pragma once

#include <map>
#include <string>

#include "heliocast/io/settings.h"
#include "io/table/layout.h"

namespace heliocast::io {

/// How a provider's stamps differ from the times that they stand for.
enum class StampQuirk {
  kNone,
  kSampleInClockHour,  ///< PVGIS: a sample stands for the clock hour that it falls in.
  kWholeHourOffset,    ///< Open-Meteo: hourly values are read with the zone's offset cut to whole hours.
  kTrueSolarHours,     ///< DWD's hourly sums: the hours follow the sun, and so drift through the year.
  kCetBefore2000,      ///< DWD's ten-minute sums: stamps are in UTC+1 before 2000, and in UTC since.
};

/// What a file says of itself.
struct Description {
  std::string format = "table";
  ReadSettings settings;
  std::map<int, std::string> units;  ///< By column, where neither its name nor the row below gives one.
  int ghi_addend = -1;  ///< A column to add to that of GHI, in a file that has only its components.
  StampQuirk quirk = StampQuirk::kNone;
  Seconds utc_offset{};  ///< The provider's own, for StampQuirk::kWholeHourOffset.
  /// The time column's header names the zone, which then overrides `--tz`.
  bool zone_in_header = false;
  /// The provider lists its columns, so none is guessed from its name: at KNMI, `RH` is rain.
  bool names_all_columns = false;
  bool several_tables = false;      ///< Another header ends the table.
  bool may_hold_forecasts = false;  ///< Rows may go on past the present.
};

/// Recognises the provider from what stands above the names, the names, or the file's name.
/// Throws InputError for a provider's product that holds no GHI on a known clock.
Description describe(const TableLayout& layout, const Headers& stated, const std::string& file);

/// The site that columns such as `latitude` give in `row`.
ReadSettings site_in_row(const Texts& names, const Cells& row);

}  // namespace heliocast::io
