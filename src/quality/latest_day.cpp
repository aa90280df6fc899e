#include "heliocast/quality/latest_day.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "quality/day_of_light.h"
#include "quality/lasting_faults.h"

namespace heliocast::quality {
namespace {

constexpr std::size_t kDaysForSeasons = 300;
// In 205,000 days at 320 sites, no day's peak was under 0.01, and 6 in 10,000 were under 0.7 of its site's
// darkest in an earlier year.
constexpr float kDarkestAnywhere = 0.008F;
constexpr float kShareOfDarkest = 0.7F;
constexpr float kDimmestCloudlessDay = 0.12F;
constexpr float kDarkestInterval = 0.005F;
constexpr float kSunHigh = 0.3F;  // The cosine of the zenith angle.

constexpr std::string_view kUnitAdvice =
    "check the sensor, and whether the logger's unit has changed (--unit ghi=UNIT states one)";

bool is_dark_under_a_high_sun(const TimeSeries& series, std::size_t row) {
  const physics::SunGeometry sun =
      physics::sun_geometry(series.site, {series.grid.time(row), series.grid.step, 1});
  return sun.cos_zenith[0] > kSunHigh &&
         brightness(series.ghi().input(row), sun.extraterrestrial[0]) < kDarkestInterval;
}

}  // namespace

float darkest_day(const TimeSeries& series, Period period) {
  const physics::SunGeometry sun = physics::sun_geometry(series.site, series.grid);
  const std::vector<Flag>& flags = series.ghi().flags;
  std::vector<float> peaks;
  for (const RowRange rows : solar_days(series.site, series.grid)) {
    const auto is_sound = [](Flag flag) { return flag.fault == Fault::kNone; };
    if (period.contains(series.grid.time(rows.first)) &&
        std::ranges::all_of(std::span(flags).subspan(rows.first, rows.size()), is_sound)) {
      if (const float peak = DayOfLight(series, sun, rows).peak(); !std::isnan(peak)) {
        peaks.push_back(peak);
      }
    }
  }
  return peaks.size() < kDaysForSeasons ? 0 : std::ranges::min(peaks);
}

std::string doubt_about_latest_day(const TimeSeries& series, std::size_t last, float darkest,
                                   bool trust_clock) {
  const auto length = static_cast<std::ptrdiff_t>(series.grid.rows_in(kDay));
  const std::ptrdiff_t first = static_cast<std::ptrdiff_t>(last) + 1 - length;
  const DayOfLight day(series, first);
  if (const auto late = trust_clock ? std::nullopt : day.lateness(Proof::kLikely)) {
    return fmt::format(
        "the last 24 hours show sunlight at night: daylight comes about {} {} than the sun gives it; check "
        "the logger's clock, --tz, --label and the site's place",
        format_duration(abs(*late)), *late > Seconds{0} ? "later" : "earlier");
  }
  if (day.is_too_bright()) {
    return fmt::format("the last 24 hours of GHI are too large for sunlight at this place; {}", kUnitAdvice);
  }
  if (day.peak() < std::max(kDarkestAnywhere, kShareOfDarkest * darkest) ||
      day.cloudless_level().value_or(1) < kDimmestCloudlessDay) {
    return fmt::format("the last 24 hours of GHI are too small for any weather at this site; {}",
                       kUnitAdvice);
  }
  if (ends_in_dim_spell(series, last)) {
    return fmt::format("GHI has stayed too small for longer than cloud is likely to explain; {}",
                       kUnitAdvice);
  }
  for (std::size_t row = std::max<std::ptrdiff_t>(first, 0); row <= last; ++row) {
    const Flag flag = series.ghi().flags[row];
    if (!flag.hindsight && flag.fault == Fault::kScale) {
      return fmt::format("the latest GHI is flagged as too small or too large; {}", kUnitAdvice);
    }
    if (!flag.hindsight && flag.fault == Fault::kClock) {
      return "the latest GHI is flagged, because the day before it shows sunlight at night; check the "
             "logger's clock";
    }
  }
  if (is_dark_under_a_high_sun(series, last)) {
    return fmt::format("the last reading shows almost no light under a high sun; {}", kUnitAdvice);
  }
  return {};
}

}  // namespace heliocast::quality
