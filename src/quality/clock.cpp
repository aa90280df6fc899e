#include "heliocast/quality/clock.h"

#include <algorithm>
#include <complex>
#include <vector>

#include "heliocast/physics/sun_path.h"

// Cloud can only delay a measured dawn and hasten a dusk. The clearest dawns and the clearest dusks therefore
// show the clock's error, even where every afternoon is stormy.

namespace heliocast::quality {
namespace {

using physics::SunCircle;

constexpr double kMinutesPerRadian = 1 / (60 * physics::kTurnRate);
constexpr float kFirstLight = 10;       // W/m² above the night's reading
constexpr float kMostNightOffset = 30;  // W/m²
constexpr Seconds kCoarsestStep = 3 * kHour;
constexpr std::size_t kDaysForSeason = 10;

/// How late one day's measured dawn and dusk were, in minutes.
struct Edges {
  Time noon;
  double dawn;
  double dusk;
};

/// A clear sky's mean GHI over `width` radians of hour angle about `angle`. Its errors are the same at dawn
/// and at dusk, so a rough model serves.
double clear_mean(const SunCircle& sun, double angle, double width) {
  constexpr int kSamples = 6;
  double sum = 0;
  for (int sample = 0; sample < kSamples; ++sample) {
    const double cosine = sun.cos_zenith(angle + ((sample + 0.5) / kSamples - 0.5) * width);
    sum += cosine > 0 ? 1100 * std::pow(cosine, 1.2) : 0;
  }
  return sum / kSamples;
}

/// The minutes from noon at which an interval under a clear sky has this mean.
double minutes_from_noon(const SunCircle& sun, Seconds step, double ghi) {
  double low = 0;
  double high = std::numbers::pi;
  while ((high - low) * kMinutesPerRadian > 0.5) {
    const double angle = (low + high) / 2;
    (clear_mean(sun, angle, physics::kTurnRate * step.count()) > ghi ? low : high) = angle;
  }
  return (low + high) / 2 * kMinutesPerRadian;
}

/// The offset of the measured light's centre from solar noon. It is rough, and only serves to split the rows
/// into days.
Seconds rough_offset(physics::SunPath& path, const Grid& grid, std::span<const float> ghi) {
  std::complex<double> sum;
  for (std::size_t row = 0; row < grid.size; row += std::max<std::size_t>(grid.rows_in(kHour), 1)) {
    if (ghi[row] > 0) {
      sum += std::polar<double>(std::min(ghi[row], 1000.0F), path.at(grid.middle(row)).hour_angle);
    }
  }
  return Seconds{std::lround(std::arg(sum) / physics::kTurnRate)};
}

/// Near the poles the sun skims the horizon, and the edges say little about the time.
bool rises_and_sets(const SunCircle& sun) {
  return sun.centre + sun.radius > 0.14 && sun.centre - sun.radius < -0.05;
}

/// The dawn and dusk of the rows in `day`. Empty if they hold no light, or light that the sun cannot have
/// given.
std::optional<Edges> edges_of(const Grid& day, std::span<const float> ghi, const SunCircle& sun, Time noon) {
  float least = INFINITY;
  float most = -INFINITY;
  for (const float value : ghi) {
    least = value < least ? value : least;
    most = value > most ? value : most;
  }
  const float night = least > kMostNightOffset ? 0 : std::max(least, 0.0F);
  if (most < night + kFirstLight || most > 1.5 * sun.normal * sun.cos_zenith(0) + 100) {
    return std::nullopt;
  }
  const auto lit = [&](float value) { return value >= night + kFirstLight; };
  const auto lateness = [&](std::size_t row, int side) {
    return (day.middle(row) - noon).count() / 60.0 -
           side * minutes_from_noon(sun, day.step, ghi[row] - night);
  };
  const Edges edges{noon, lateness(std::ranges::find_if(ghi, lit) - ghi.begin(), -1),
                    lateness(ghi.rend() - std::find_if(ghi.rbegin(), ghi.rend(), lit) - 1, 1)};
  const bool too_long = edges.dusk - edges.dawn > 30 + day.step.count() / 120.0;
  return too_long ? std::nullopt : std::optional(edges);
}

std::vector<Edges> daily_edges(const Site& site, const Grid& grid, std::span<const float> ghi) {
  physics::SunPath path(site);
  const Seconds rough = rough_offset(path, grid, ghi);
  std::vector<Edges> days;
  for (Time noon = grid.start - kDay; noon < grid.end() + kDay; noon += kDay) {
    const SunCircle sun = path.at(noon);
    noon -= Seconds{std::lround(sun.hour_angle / physics::kTurnRate)};
    const std::size_t first = grid.rows_before(noon + rough - kDay / 2);
    const std::size_t count = grid.rows_before(noon + rough + kDay / 2) - first;
    if (rises_and_sets(sun)) {
      if (const auto edges =
              edges_of({grid.time(first), grid.step, count}, ghi.subspan(first, count), sun, noon)) {
        days.push_back(*edges);
      }
    }
  }
  return days;
}

ClockOffset summarise(std::vector<Edges> days) {
  if (days.empty()) {
    return {};
  }
  const auto quartile = days.begin() + days.size() / 4;
  std::ranges::nth_element(days, quartile, std::less{}, &Edges::dawn);
  const double dawn = quartile->dawn;
  std::ranges::nth_element(days, quartile, std::greater{}, &Edges::dusk);
  const double dusk = quartile->dusk;
  // If haze, cloud or a hill took all of the lost daylight from one end, the centre moved by this much.
  const double lost = std::max(dawn - dusk, 0.0) / 2;
  return {days.size(), (dawn + dusk) / 2, 2 + lost / 2 + (20 + lost) / std::sqrt(days.size())};
}

/// Summarises the days of the year from `first` to `last`, which may span New Year.
ClockOffset summarise_season(std::vector<Edges> days, int first, int last) {
  std::erase_if(days, [&](const Edges& day) {
    return (day_of_year(day.noon) - first + 366) % 366 > (last - first + 366) % 366;
  });
  return summarise(std::move(days));
}

/// Whether the days' lengths fit the opposite latitude better. Cloud can make a summer day look as short as a
/// winter one, so some days must also have been too long for the stated latitude.
bool fits_other_hemisphere(Site site, const Grid& grid, std::span<const float> ghi,
                           std::span<const Edges> days) {
  const auto full_length = [](std::span<const Edges> some) -> std::size_t {
    return std::ranges::count_if(some, [](const Edges& day) { return day.dawn - day.dusk < 60; });
  };
  const std::size_t needed = std::max(2 * full_length(days), kDaysForSeason);
  if (grid.end() - grid.start < needed * kDay) {
    return false;
  }
  site.latitude = -site.latitude;
  const std::vector<Edges> mirrored = daily_edges(site, grid, ghi);
  return full_length(mirrored) >= needed && days.size() < 0.85 * mirrored.size();
}

}  // namespace

ClockOffset measure_clock(const Site& site, const Grid& grid, std::span<const float> ghi) {
  if (grid.step > kCoarsestStep) {
    return {};
  }
  const std::vector<Edges> days = daily_edges(site, grid, ghi);
  ClockOffset offset = summarise(days);
  offset.other_hemisphere = fits_other_hemisphere(site, grid, ghi, days);
  // The weeks in which countries change their clocks are left out.
  const ClockOffset mid_year = summarise_season(days, 91, 298);
  const ClockOffset new_year = summarise_season(days, 312, 66);
  if (std::min(mid_year.days, new_year.days) >= kDaysForSeason) {
    offset.summer_jump = std::copysign(1, site.latitude) * (mid_year.minutes - new_year.minutes);
    offset.jump_uncertainty = std::hypot(mid_year.uncertainty, new_year.uncertainty);
  }
  return offset;
}

}  // namespace heliocast::quality
