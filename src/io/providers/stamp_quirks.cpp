#include "io/providers/stamp_quirks.h"

#include <algorithm>
#include <cmath>

#include "heliocast/physics/sun.h"
#include "io/time/steps.h"

namespace heliocast::io {
namespace {

/// Hours of true solar time lie up to 16 minutes from those of mean solar time, which form a regular grid.
/// Each row moves to the nearest of those and keeps its share of the light above the atmosphere. Rows are not
/// mixed, because a mix would hold a part of the next hour.
void move_to_mean_solar_hours(RawSeries& raw) {
  constexpr float kTwilight = 30;  // W/m², added to both hours so that the ratio stays tame at dawn and dusk.
  const ReadSettings& settings = raw.settings;
  if (!settings.latitude || !settings.longitude) {
    return;  // The file is refused for that later.
  }
  const Site site{"", *settings.latitude, *settings.longitude};
  const Seconds ahead = std::chrono::round<std::chrono::minutes>(mean_solar_time(site, Time{}) - Time{});
  const auto light = [&](Time start) {
    return physics::sun_geometry(site, {start, kHour, 1}).extraterrestrial[0] + kTwilight;
  };
  for (std::size_t row = 0; row < raw.rows.stamps.size(); ++row) {
    Time& stamp = raw.rows.stamps[row].time;
    const Time start = span_of(stamp, kHour, *settings.label).from;
    stamp = std::chrono::round<std::chrono::hours>(start + ahead) - ahead;
    const float gain = light(stamp) / light(start);
    for (std::size_t field = 0; field < raw.fields.size(); ++field) {
      raw.rows.values[field][row] *= raw.fields[field].dimension == Dimension::kIrradiance ? gain : 1;
    }
  }
  raw.period = kHour;
  raw.settings.label = Label::kStart;
  raw.notes.push_back(raw.files[0].name +
                      ": its hours of true solar time were moved to those of mean solar time");
}

}  // namespace

void undo_stamp_quirk(RawSeries& raw, const Description& description) {
  constexpr Time kYear2000{std::chrono::sys_days{std::chrono::year{2000} / 1 / 1}};
  std::vector<Stamp>& stamps = raw.rows.stamps;
  switch (description.quirk) {
    case StampQuirk::kNone:
      break;
    case StampQuirk::kSampleInClockHour:
      raw.samples_off_centre = raw.settings.label == Label::kInstant;
      for (Stamp& stamp : stamps) {
        stamp.time += raw.samples_off_centre ? kHour / 2 - phase_of(stamp.time, kHour) : Seconds{0};
      }
      break;
    case StampQuirk::kWholeHourOffset:
      restore_whole_hours(stamps, &Stamp::time, description.utc_offset);
      break;
    case StampQuirk::kTrueSolarHours:
      move_to_mean_solar_hours(raw);
      break;
    case StampQuirk::kCetBefore2000:
      for (Stamp& stamp : stamps) {
        stamp.time -= stamp.time < kYear2000 && raw.settings.zone == "UTC" ? kHour : Seconds{0};
      }
      break;
  }
}

}  // namespace heliocast::io
