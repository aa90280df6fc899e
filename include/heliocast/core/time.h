#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

namespace heliocast {

using Seconds = std::chrono::seconds;
using Time = std::chrono::sys_seconds;  ///< Always UTC.

inline constexpr Seconds kHour{3600};
inline constexpr Seconds kDay{86400};

/// From `from` up to, but not including, `until`. Unbounded by default.
struct Period {
  Time from = Time::min();
  Time until = Time::max();

  [[nodiscard]] bool contains(Time time) const { return from <= time && time < until; }
};

/// Rows from `first` up to, but not including, `end`.
struct RowRange {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
};

/// Equal intervals, which need not start on the hour. Row i is [time(i), time(i + 1)).
struct Grid {
  Time start;
  Seconds step = kHour;
  std::size_t size = 0;

  [[nodiscard]] Time time(std::size_t row) const { return start + step * static_cast<Seconds::rep>(row); }
  [[nodiscard]] Time middle(std::size_t row) const { return time(row) + step / 2; }
  [[nodiscard]] Time end() const { return time(size); }
  /// The number of whole rows in `duration`.
  [[nodiscard]] std::size_t rows_in(Seconds duration) const { return duration / step; }
  /// The number of rows that start before `moment`.
  [[nodiscard]] std::size_t rows_before(Time moment) const;
  /// The row that holds `moment`, were the grid endless. It is negative before the start.
  [[nodiscard]] std::ptrdiff_t row_at(Time moment) const {
    return (moment - start) / step - ((moment - start) % step < Seconds{0} ? 1 : 0);
  }
  /// The last boundary of the endless grid up to `moment`.
  [[nodiscard]] Time floor(Time moment) const { return start + row_at(moment) * step; }
};

/// `2024-06-01T12:00:00Z`.
std::string format_time(Time time);
void append_time(std::string& text, Time time);

/// `1h`, `15min`, `90s` or `2d`. Throws InputError.
Seconds parse_duration(std::string_view text);
/// In the largest unit that divides it, as parse_duration reads it.
std::string format_duration(Seconds duration);

/// The system clock.
inline Time now() { return std::chrono::floor<Seconds>(std::chrono::system_clock::now()); }

/// 1 on 1 January.
int day_of_year(Time time);

}  // namespace heliocast
