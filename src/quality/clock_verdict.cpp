#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <fmt/ranges.h>

#include "heliocast/core/error.h"
#include "heliocast/quality/clock.h"
#include "quality/day_of_light.h"

namespace heliocast::quality {
namespace {

constexpr std::size_t kEnoughDays = 5;
// These tolerances are in minutes, and are added to the measurement's uncertainty.
constexpr double kTolerance = 15;
constexpr double kJumpTolerance = 30;
constexpr double kLabelTolerance = 5;

constexpr std::array kLabels{Label::kStart, Label::kInstant, Label::kEnd};
constexpr std::string_view kOverride = "If the clock is right and the sensor is shaded, pass --trust-clock";

double in_minutes(Seconds duration) { return static_cast<double>(duration.count()) / 60; }

/// The same measurement, had the stamps been read with `label`.
ClockOffset relabelled(ClockOffset offset, const StampReading& stamps, Label label) {
  const auto half_steps = std::ranges::find(kLabels, label) - std::ranges::find(kLabels, stamps.label);
  offset.minutes -= half_steps * in_minutes(stamps.step) / 2;
  return offset;
}

bool within(const ClockOffset& offset, double tolerance) {
  return std::abs(std::remainder(offset.minutes, in_minutes(kDay))) <= tolerance + offset.uncertainty;
}

bool jumps(const ClockOffset& offset) {
  return offset.summer_jump && std::abs(*offset.summer_jump) > kJumpTolerance + offset.jump_uncertainty;
}

std::vector<Label> fitting_labels(const ClockOffset& offset, const StampReading& stamps, double tolerance) {
  std::vector<Label> labels(kLabels.begin(), kLabels.end());
  std::erase_if(labels, [&](Label label) { return !within(relabelled(offset, stamps, label), tolerance); });
  return labels;
}

/// The zone nearest to `minutes` east of UTC, as `--tz` takes it. Whole hours are the commonest.
std::string zone_near(double minutes) {
  // Offsets wrap around at -10:45, since few people live west of that.
  const double east = std::remainder(minutes - 75, in_minutes(kDay)) + 75;
  const long unit = std::abs(std::remainder(east, 60)) < 18 ? 60 : 30;
  const long rounded = std::lround(east / unit) * unit;
  return rounded == 0 ? "UTC"
                      : fmt::format("{}{:02}:{:02}", rounded < 0 ? '-' : '+', std::abs(rounded) / 60,
                                    std::abs(rounded) % 60);
}

std::string_view zone_caveat(const StampReading& stamps) {
  if (stamps.zone_in_header) {
    return " (once the zone is removed from the time column's header)";
  }
  return stamps.zone.empty() ? " (once the stamps' own offsets are removed)" : "";
}

/// The same measurement, had the longitude the other sign. The sun crosses a degree in four minutes.
ClockOffset mirrored(ClockOffset offset, const Site& site) {
  offset.minutes -= 8 * site.longitude;
  return offset;
}

/// The options that would each make the clock fit. `any_label` is set while the label is still open.
std::vector<std::string> mends(const Site& site, const ClockOffset& offset, const StampReading& stamps,
                               bool any_label) {
  std::vector<std::string> options;
  const ClockOffset mirror = mirrored(offset, site);
  if (stamps.option_prefix == "--" &&
      (any_label ? !fitting_labels(mirror, stamps, kTolerance).empty() : within(mirror, kTolerance))) {
    options.push_back(fmt::format("--lon {:g} (east is positive)", -site.longitude));
  }
  for (const Label label : fitting_labels(offset, stamps, kLabelTolerance)) {
    options.push_back(fmt::format("{}label {}", stamps.option_prefix, label_name(label)));
  }
  options.push_back(fmt::format("{}tz {}{}{}", stamps.option_prefix,
                                zone_near(in_minutes(stamps.utc_offset) + offset.minutes),
                                any_label ? " --label start" : "", zone_caveat(stamps)));
  return options;
}

void check_seasons(const Site& site, const ClockOffset& offset, const StampReading& stamps) {
  if (offset.other_hemisphere) {
    throw InputError(
        "{}: the days are as long as in the other hemisphere. They would fit with --lat {:g} (north is "
        "positive). {}",
        stamps.source, -site.latitude, kOverride);
  }
  if (!jumps(offset)) {
    return;
  }
  const bool later = *offset.summer_jump > 0;
  const std::string mend =
      later
          ? fmt::format("follow summer time: name their zone, as in {}tz Europe/Berlin", stamps.option_prefix)
          : fmt::format("keep one offset all year: give it, as in {}tz {}", stamps.option_prefix,
                        zone_near(60 * std::round(site.longitude / 15)));
  throw InputError(
      "{}: daylight comes {:.0f} minutes {} in summer than in winter, so the stamps seem to {}{}. {}",
      stamps.source, std::abs(*offset.summer_jump), later ? "later" : "earlier", mend, zone_caveat(stamps),
      kOverride);
}

/// A coarse offset from sunlight at night, for a series too short for measure_clock(). The result has zero
/// days unless at least half of the days with light show a shift.
ClockOffset offset_from_night_light(const TimeSeries& series) {
  const std::size_t length = series.grid.rows_in(kDay);
  std::vector<Seconds> shifts;
  std::size_t days = 0;
  for (std::size_t first = 0; first < series.grid.size; first += length) {
    const DayOfLight day(series, static_cast<std::ptrdiff_t>(first));
    days += day.shows_light() ? 1 : 0;
    if (const auto late = day.lateness(Proof::kBeyondDoubt)) {
      shifts.push_back(*late);
    }
  }
  if (shifts.empty() || 2 * shifts.size() < days) {
    return {};
  }
  std::ranges::sort(shifts);
  return {shifts.size(), in_minutes(shifts[shifts.size() / 2]), in_minutes(series.grid.step) / 4};
}

[[noreturn]] void refuse_offset(const Site& site, const ClockOffset& offset, const StampReading& stamps,
                                bool any_label) {
  throw InputError(
      "{}: over {} day{}, daylight comes about {:.0f} minutes {} than the sun gives it, with the label "
      "'{}'{}{}. It would fit with {}. {}",
      stamps.source, offset.days, offset.days == 1 ? "" : "s", 5 * std::round(std::abs(offset.minutes) / 5),
      offset.minutes > 0 ? "later" : "earlier", label_name(stamps.label),
      stamps.zone.empty() ? "" : " and the zone ", stamps.zone,
      fmt::join(mends(site, offset, stamps, any_label), ", or with "), kOverride);
}

}  // namespace

void check_clock(const TimeSeries& series, const ClockOffset& offset, const StampReading& stamps) {
  check_seasons(series.site, offset, stamps);
  if (offset.days < kEnoughDays) {
    if (const ClockOffset coarse = offset_from_night_light(series); coarse.days > 0) {
      refuse_offset(series.site, coarse, stamps, false);
    }
  } else if (!within(offset, kTolerance + (stamps.samples_off_centre ? in_minutes(stamps.step) / 4 : 0))) {
    refuse_offset(series.site, offset, stamps, false);
  }
}

Label decide_label(const Site& site, const Grid& as_start, std::span<const float> ghi,
                   const StampReading& stamps, bool trust_clock) {
  StampReading read = stamps;
  read.label = Label::kStart;
  const ClockOffset offset = measure_clock(site, as_start, ghi);
  const bool measured = offset.days >= kEnoughDays;
  if (!trust_clock) {
    check_seasons(site, offset, read);
    if (measured && fitting_labels(offset, read, kTolerance).empty()) {
      refuse_offset(site, offset, read, true);
    }
  }
  const std::vector<Label> labels = fitting_labels(offset, read, kLabelTolerance);
  if (measured && !jumps(offset) && labels.size() == 1) {
    return labels.front();
  }
  throw InputError(
      "{}: the file does not say whether its stamps mark the start or the end of an interval, and {}; pass "
      "--label start, --label end (usual for loggers) or --label instant",
      stamps.source,
      measured ? fmt::format("at a step of {} the times of sunrise and sunset cannot show it",
                             format_duration(stamps.step))
               : fmt::format("the sun needs {} days with a dawn and a dusk to tell", kEnoughDays));
}

}  // namespace heliocast::quality
