#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "heliocast/core/error.h"
#include "heliocast/data/quality.h"
#include "heliocast/physics/sun.h"

namespace heliocast::data {
namespace {

// Brightness is a day's 90th percentile of GHI over the most that reaches the top of the atmosphere that day.
// Comparing whole days makes it blind to the clock, and the percentile makes it blind to spikes.
constexpr double kUsualBrightness = 0.6;
constexpr double kTooBright = 1.25;
constexpr double kFarTooBright = 30;
constexpr double kTooDimForADay = 0.006;  // The darkest storms give about 0.03, and MJ/m² an hour 0.003.
constexpr double kTooDimForWeeks = 0.1;
constexpr std::size_t kWeeks = 14;  // days

/// NaN if the day has too little high sun or shows no light at all.
double brightness(std::span<const float> ghi, std::span<const float> extraterrestrial, Seconds step) {
  constexpr float kHighSun = 280;  // W/m², at a zenith angle of about 78°
  std::vector<float> present;
  Seconds sunny{0};
  for (std::size_t row = 0; row < ghi.size(); ++row) {
    if (std::isfinite(ghi[row])) {
      present.push_back(ghi[row]);
      sunny += extraterrestrial[row] > kHighSun ? step : Seconds{0};
    }
  }
  if (sunny < 3 * kHour) {
    return NAN;
  }
  const auto bright = present.begin() + present.size() * 9 / 10;
  std::ranges::nth_element(present, bright);
  const bool varies = *bright > 2 * std::abs(std::ranges::min(present)) || *bright > kHighSun;
  return varies ? *bright / std::ranges::max(extraterrestrial) : NAN;
}

/// In ascending order.
std::vector<double> daily_brightness(const TimeSeries& series) {
  const Grid& grid = series.grid;
  const physics::SunGeometry sun = physics::sun_geometry(series.site, grid);
  const std::size_t day = std::max<std::size_t>(grid.rows_in(kDay), 1);
  std::vector<double> days;
  for (std::size_t first = 0; first < grid.size; first += day) {
    const std::size_t count = std::min(day, grid.size - first);
    const double value = brightness(std::span(series.ghi().values).subspan(first, count),
                                    std::span(sun.extraterrestrial).subspan(first, count), grid.step);
    if (!std::isnan(value)) {
      days.push_back(value);
    }
  }
  std::ranges::sort(days);
  return days;
}

std::string_view likely_unit(double factor, Seconds step) {
  using Unit = std::pair<std::string_view, double>;  // with what 1 W/m² reads as
  const auto joules = static_cast<double>(step.count());
  const std::array units{Unit{"kW/m2", 1e-3}, Unit{"MJ/m2", joules / 1e6}, Unit{"kJ/m2", joules / 1e3},
                         Unit{"J/m2", joules}};
  const auto misfit = [&](const Unit& unit) { return std::abs(std::log(unit.second / factor)); };
  const Unit best = std::ranges::min(units, {}, misfit);
  return misfit(best) < std::log(2.0) ? best.first : "";
}

}  // namespace

void check_units(const TimeSeries& series, std::string_view source) {
  const std::vector<double> days = daily_brightness(series);
  if (days.empty()) {
    return;
  }
  // A fault in under half of the file is left to the flags.
  const std::size_t too_bright = days.end() - std::ranges::upper_bound(days, kTooBright);
  const bool large = too_bright >= days.size() / 2 + 2 || days.front() > kFarTooBright;
  const bool small = days[days.size() * 9 / 10] < (days.size() < kWeeks ? kTooDimForADay : kTooDimForWeeks);
  if (!large && !small) {
    return;
  }
  const double factor = days[days.size() / 2] / kUsualBrightness;
  const std::string_view unit = likely_unit(factor, series.grid.step);
  throw InputError(
      "{}: GHI is about {:.0f} times too {} for sunlight in W/m²{}{}; convert it, put its unit in the "
      "header, "
      "as in 'ghi ({})', or choose another column with --column ghi=HEADER",
      source, large ? factor : 1 / factor, large ? "large" : "small", unit.empty() ? "" : " and looks like ",
      unit, unit.empty() ? "kW/m2" : unit);
}

}  // namespace heliocast::data
