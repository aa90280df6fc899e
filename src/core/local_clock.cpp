#include "heliocast/core/local_clock.h"

#include <cstdlib>

#include <fmt/format.h>

namespace heliocast {

std::string offset_name(Seconds offset) {
  const auto minutes = std::abs(offset.count()) / 60;
  return minutes == 0
             ? "UTC"
             : fmt::format("{}{:02}:{:02}", offset.count() < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

std::string LocalClock::name() const {
  return rules != nullptr ? std::string(rules->name()) : offset_name(fixed_offset);
}

Time LocalClock::shows(Time moment) const {
  return moment + (rules != nullptr ? rules->get_info(moment).offset : fixed_offset);
}

Time LocalClock::moment_of(Time shown_time) const {
  return rules != nullptr ? rules->to_sys(std::chrono::local_seconds{shown_time.time_since_epoch()},
                                          std::chrono::choose::earliest)
                          : shown_time - fixed_offset;
}

void LocalClock::append_time(std::string& text, Time moment) const {
  // ISO 8601 has no seconds in an offset, though some zones had them a century ago.
  const Seconds offset = std::chrono::duration_cast<std::chrono::minutes>(shows(moment) - moment);
  heliocast::append_time(text, moment + offset);
  if (rules != nullptr || offset != Seconds{0}) {
    text.pop_back();
    text += offset == Seconds{0} ? "+00:00" : offset_name(offset);
  }
}

std::string LocalClock::format(Time moment) const {
  std::string text;
  append_time(text, moment);
  return text;
}

}  // namespace heliocast
