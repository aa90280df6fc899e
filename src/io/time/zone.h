#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "heliocast/core/local_clock.h"
#include "io/time/stamps.h"

namespace heliocast::io {

/// A clock that a user or a file names.
class Zone {
 public:
  /// Throws InputError, which names `option`. Only a named zone loads the time zone database.
  explicit Zone(std::string_view text, std::string_view option = "--tz");

  [[nodiscard]] std::string name() const { return clock_.name(); }
  [[nodiscard]] const LocalClock& clock() const { return clock_; }

  /// Converts to UTC the stamps that are still in local time. When the clock goes back and repeats an hour, a
  /// stamp is put in the second pass if the first would not come after the previous stamp. Throws InputError
  /// for a time that the clock skipped.
  void to_utc(std::span<Stamp> stamps, const std::string& file) const;

 private:
  LocalClock clock_;
};

}  // namespace heliocast::io
