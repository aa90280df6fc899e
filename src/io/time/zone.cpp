#include "io/time/zone.h"

#include <algorithm>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "io/table/text_table.h"

namespace heliocast::io {
namespace {

using std::chrono::local_info;

const std::chrono::time_zone* find_rules(std::string_view text, std::string_view option) {
  const std::chrono::tzdb& database = std::chrono::get_tzdb();
  const std::string wanted = lower_case(text);
  const auto is_wanted = [&](const auto& entry) { return lower_case(entry.name()) == wanted; };
  if (const auto zone = std::ranges::find_if(database.zones, is_wanted); zone != database.zones.end()) {
    return &*zone;
  }
  if (const auto link = std::ranges::find_if(database.links, is_wanted); link != database.links.end()) {
    return database.locate_zone(link->name());
  }
  throw InputError(
      "{} {}: is no known time zone; write UTC, an offset such as +05:30, or a name such as Europe/Berlin",
      option, shown(text));
}

local_info look_up(const std::chrono::time_zone& rules, Time shown_time) {
  return rules.get_info(std::chrono::local_seconds{shown_time.time_since_epoch()});
}

/// The end of the last interval before the clock goes forward may be stamped by the old clock, unless the
/// same moment follows by the new one.
bool ends_old_clock(const local_info& info, std::span<const Stamp> rest) {
  return rest[0].time - info.first.offset == info.first.end &&
         (rest.size() == 1 || rest[1].time - info.second.offset > info.first.end);
}

}  // namespace

Zone::Zone(std::string_view text, std::string_view option) {
  if (const auto offset = parse_offset(trim(text))) {
    clock_.fixed_offset = *offset;
  } else {
    clock_.rules = find_rules(trim(text), option);
  }
}

void Zone::to_utc(std::span<Stamp> stamps, const std::string& file) const {
  Seconds offset = clock_.fixed_offset;
  // The span of local time in which `offset` is known to hold.
  Period steady = clock_.rules != nullptr ? Period{Time{}, Time{}} : Period{};
  for (std::size_t row = 0; row < stamps.size(); ++row) {
    Stamp& stamp = stamps[row];
    if (stamp.is_utc) {
      continue;
    }
    if (!steady.contains(stamp.time)) {
      const local_info info = look_up(*clock_.rules, stamp.time);
      if (info.result == local_info::nonexistent && !ends_old_clock(info, stamps.subspan(row))) {
        throw InputError(
            "{}: line {}: clocks in {} skipped this time; if the logger keeps standard time, give --tz {}",
            file, stamp.line, name(), offset_name(info.first.offset));
      }
      const bool repeated = info.result == local_info::ambiguous && row > 0 &&
                            stamp.time - info.first.offset <= stamps[row - 1].time &&
                            stamps[row - 1].time < info.first.end + kHour;
      offset = repeated ? info.second.offset : info.first.offset;
      steady = {stamp.time, info.result == local_info::unique ? info.first.end - kDay : stamp.time};
    }
    stamp.time -= offset;
    stamp.is_utc = true;
  }
}

}  // namespace heliocast::io
