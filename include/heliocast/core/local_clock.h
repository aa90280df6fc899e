#pragma once

#include <chrono>
#include <string>

#include "heliocast/core/time.h"

namespace heliocast {

/// A clock: a fixed offset from UTC, or a named zone with its changes. By default it is UTC.
struct LocalClock {
  Seconds fixed_offset{};
  const std::chrono::time_zone* rules = nullptr;  ///< If set, they hold in place of the offset.

  /// `UTC`, `+05:30` or `Europe/Berlin`.
  [[nodiscard]] std::string name() const;
  /// What the clock shows at a moment.
  [[nodiscard]] Time shows(Time moment) const;
  [[nodiscard]] std::chrono::sys_days date(Time moment) const {
    return floor<std::chrono::days>(shows(moment));
  }
  /// The first moment at which the clock shows a time, or has skipped it.
  [[nodiscard]] Time moment_of(Time shown_time) const;
  /// `2024-06-01T14:00:00+02:00`, or with `Z` if the clock is UTC.
  void append_time(std::string& text, Time moment) const;
  [[nodiscard]] std::string format(Time moment) const;
};

/// `UTC` or `+05:30`.
std::string offset_name(Seconds offset);

}  // namespace heliocast
