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

  /// Makes UTC of the stamps that are not yet. Of an hour that the clock shows twice, a stamp is in the
  /// second if the first would not come after the stamp before it. Throws InputError for a time that it
  /// skipped.
  void to_utc(std::span<Stamp> stamps, const std::string& file) const;

 private:
  Seconds offset_{};
  const std::chrono::time_zone* rules_ = nullptr;
};

}  // namespace heliocast::io
