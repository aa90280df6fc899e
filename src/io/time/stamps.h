#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "heliocast/core/time.h"

namespace heliocast::io {

/// The orders in which a date such as `01/02/2024` is a real day.
enum class DateOrder : std::uint8_t { kPlain, kDayFirst, kMonthFirst, kEither };

/// One row's time. A series holds millions, so it is kept to 16 bytes.
struct Stamp {
  /// UTC if `is_utc`, and otherwise as the clock showed it. An ambiguous date is read with the day first.
  Time time;
  std::uint32_t line = 0;
  /// The days to add to `time` if the date turns out to have the month first.
  std::int16_t month_first_days = 0;
  DateOrder order = DateOrder::kPlain;
  bool is_utc : 1 = false;
  bool has_clock : 1 = false;   ///< It gave a time of day.
  bool dotted : 1 = false;      ///< Like `01.02.2024`.
  bool short_year : 1 = false;  ///< Like `01/02/24`.
  bool numeric : 1 = false;     ///< Nothing but a number, which only a header can show to be a time.
};

/// A date, with or without a time of day and an offset, in the spellings of docs/inputs.md.
std::optional<Stamp> parse_stamp(std::string_view text);

/// Adds a time of day such as `13:00`, `1:00 PM` or `24:00`, with any offset, to a date.
std::optional<Stamp> with_clock(Stamp date, std::string_view text);

/// Midnight of a real day within the years that can be read.
std::optional<Time> make_date(int year, int month, int day);

/// `Z`, `UTC`, `+05:30`, `-0700`, `UTC+2` or `5.5`, in any letter case.
std::optional<Seconds> parse_offset(std::string_view text);

}  // namespace heliocast::io
