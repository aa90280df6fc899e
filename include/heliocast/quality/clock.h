#pragma once

#include <optional>
#include <span>
#include <string>

#include "heliocast/core/label.h"
#include "heliocast/core/time_series.h"

// The sun checks the clock. A reader takes these steps:
//   1. Without a label, lay the rows on the file's own step as if each stamp were a start, and call
//      decide_label().
//   2. On the finished series, call check_units(), flag_faults(), measure_clock() and, unless the user trusts
//      the clock, check_clock().

namespace heliocast::quality {

/// How late the measured daylight is, compared with the sun's computed position.
struct ClockOffset {
  std::size_t days = 0;    ///< The days that showed both a dawn and a dusk. With none, nothing is known.
  double minutes = 0;      ///< Positive if the measured day comes after the sun's.
  double uncertainty = 0;  ///< In minutes: how far weather and chance may have moved `minutes`.
  /// How much later the measured day is in summer than in winter, in minutes, if the series holds both.
  std::optional<double> summer_jump;
  double jump_uncertainty = 0;
  bool other_hemisphere = false;  ///< The days' lengths are those of the opposite latitude.
};

/// `ghi` has a value or NaN for each row of `grid`, which may have any step. It needs no flags.
ClockOffset measure_clock(const Site& site, const Grid& grid, std::span<const float> ghi);

/// How a file's stamps were read. It shapes the advice in a refusal.
struct StampReading {
  std::string source;  ///< The file to name.
  Seconds step{};      ///< The file's own step, before any averaging.
  Label label = Label::kStart;
  /// The zone that was applied: `UTC`, `+05:30` or `Europe/Berlin`. Empty if the stamps carry their offsets.
  std::string zone;
  /// What was subtracted from the first stamp to give UTC.
  Seconds utc_offset{};
  bool zone_in_header = false;  ///< The time column's header gave the zone, so no option can change it.
  /// A sample stands for an interval that it is not the middle of, as PVGIS's at ten past the hour does.
  bool samples_off_centre = false;
  std::string_view option_prefix =
      "--";  ///< Of the options to advise, such as `--forecast-` for `--forecast-tz`.
};

/// Infers the label from the timing of daylight. `as_start` has the file's own step, with each stamp at the
/// start of its row, and `stamps.label` is ignored. If several labels fit, an InputError asks for `--label`.
/// If none fits, the error suggests a fix as check_clock() does, unless `trust_clock` is set.
Label decide_label(const Site& site, const Grid& as_start, std::span<const float> ghi,
                   const StampReading& stamps, bool trust_clock);

/// Throws InputError if the clock is clearly off or jumps by an hour in summer, or the latitude has the wrong
/// sign. The message names the `--tz`, `--label` or longitude that would fit, and `--trust-clock`. Where
/// `offset` rests on too few days, the series is still refused if it shows sunlight at night.
void check_clock(const TimeSeries& series, const ClockOffset& offset, const StampReading& stamps);

}  // namespace heliocast::quality
