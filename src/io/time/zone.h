#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "io/time/stamps.h"

namespace heliocast::io {

/// `UTC` or `+05:30`.
std::string offset_name(Seconds offset);

/// A clock: a fixed offset from UTC, or a named zone with its changes.
class Zone {
 public:
  /// Throws InputError. Only a named zone loads the time zone database.
  explicit Zone(std::string_view text);

  [[nodiscard]] std::string name() const;

  /// Converts to UTC the stamps that are still in local time. When the clock goes back and repeats an hour, a
  /// stamp is put in the second pass if the first would not come after the previous stamp. Throws InputError
  /// for a time that the clock skipped.
  void to_utc(std::span<Stamp> stamps, const std::string& file) const;

 private:
  Seconds offset_{};
  const std::chrono::time_zone* rules_ = nullptr;
};

}  // namespace heliocast::io
