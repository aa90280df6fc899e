#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "heliocast/core/error.h"
#include "heliocast/physics/sun.h"
#include "heliocast/physics/sun_path.h"
#include "heliocast/quality/quality.h"

namespace heliocast::quality {
namespace {

// Brightness is a day's 90th percentile of GHI over the most that reaches the top of the atmosphere that day.
// Comparing whole days makes it blind to the clock, and the percentile makes it blind to spikes.
constexpr double kUsualBrightness = 0.6;
constexpr double kTooBright = 1.25;
constexpr double kFarTooBright = 30;
constexpr double kTooDimForADay = 0.006;  // The darkest storms give about 0.03, and MJ/m² an hour 0.003.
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

/// The brightness of each day that has one, in ascending order.
std::vector<double> daily_brightness(const TimeSeries& series, const physics::SunGeometry& sun) {
  const Grid& grid = series.grid;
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

/// The units in which 1 W/m² reads as about `factor`. Weather blurs the factor, so there may be two.
std::vector<std::string_view> likely_units(double factor, Seconds step) {
  using UnitFactor = std::pair<std::string_view, double>;
  const auto joules = static_cast<double>(step.count());
  std::array units{UnitFactor{"kW/m2", 1e-3},
                   UnitFactor{"MJ/m2", joules / 1e6},
                   UnitFactor{"kJ/m2", joules / 1e3},
                   UnitFactor{"J/cm2", joules / 1e4},
                   UnitFactor{"langleys", joules / 41840},
                   UnitFactor{"mW/cm2", 0.1},
                   UnitFactor{"J/m2", joules}};
  const auto misfit = [&](const UnitFactor& unit) { return std::abs(std::log(unit.second / factor)); };
  std::ranges::sort(units, {}, misfit);
  std::vector<std::string_view> names;
  for (const UnitFactor& unit : std::span(units).first(2)) {
    if (misfit(unit) < std::log(2.0)) {
      names.push_back(unit.first);
    }
  }
  return names;
}

/// `GHI is about 280 times too small for sunlight in W/m², and looks like MJ/m2`.
std::string describe_factor(double factor, Seconds step, const GhiOrigin& origin) {
  const auto units = origin.unit.empty() ? likely_units(factor, step) : std::vector<std::string_view>{};
  return fmt::format("GHI{} is about {:.0f} times too {} for sunlight in W/m²{}{}",
                     origin.unit.empty() ? "" : ", when read as " + origin.unit + ",",
                     std::max(factor, 1 / factor), factor > 1 ? "large" : "small",
                     units.empty() ? "" : " and looks like ", fmt::join(units, " or "));
}

/// Sunlight falls as often as it rises. A running total falls only when it is reset, and until then it holds
/// its value through the night.
bool is_running_total(const TimeSeries& series) {
  std::size_t rises = 0;
  std::size_t falls = 0;
  // Counts repeated values only while the sun is low or down, since an overcast noon can repeat a value too.
  std::size_t holds = 0;
  std::size_t readings = 0;
  float last = kMissing;
  const std::vector<float>& values = series.ghi().values;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (const float value = values[row]; !std::isnan(value)) {
      ++readings;
      rises += value > last ? 1 : 0;
      falls += value < last ? 1 : 0;
      holds += value == last && value > kNightOffset &&
                       physics::solar_zenith(series.site, series.grid.middle(row)) > 80
                   ? 1
                   : 0;
      last = value;
    }
  }
  const Grid& grid = series.grid;
  const std::size_t days = (grid.size + grid.rows_in(kDay) - 1) / grid.rows_in(kDay);
  // Mornings alone, or one odd day, also rise much more often than they fall.
  const bool enough_seen =
      holds >= days * grid.rows_in(3 * kHour) || (days >= 3 && 10 * readings >= 9 * grid.size);
  // Averaging finer rows can spread one reset over two intervals.
  return enough_seen && falls <= 2 * days && rises >= 3 * std::max(falls, 2 * days);
}

/// No day's mean temperature is above this, in °C: 45 under a high sun, and 16 in a polar winter.
float hottest_mean(const Site& site, Time time) {
  const Time noon = time - solar_time_of_day(site, time) + kDay / 2;
  const double height = std::cos(physics::solar_zenith(site, noon) * physics::kDegree);
  return static_cast<float>(std::clamp(8 + 50 * height, 16.0, 45.0));
}

bool is_fahrenheit(const TimeSeries& series) {
  const Column* temperature = series.find(quantity::kTempAir);
  std::size_t readings = 0;
  std::size_t too_hot = 0;
  for (const RowRange day :
       temperature == nullptr ? std::vector<RowRange>{} : solar_days(series.site, series.grid)) {
    const float limit = hottest_mean(series.site, series.grid.time(day.first));
    for (const float value : std::span(temperature->values).subspan(day.first, day.size())) {
      readings += std::isnan(value) ? 0 : 1;
      too_hot += value > limit && value < 140 ? 1 : 0;
    }
  }
  return 2 * too_hot > readings;
}

}  // namespace

void refuse_unit(double factor, Seconds step, const GhiOrigin& origin) {
  const std::vector<std::string_view> units = likely_units(factor, step);
  throw InputError(
      "{0}: {1}; state its unit, as in {2}unit ghi={3}, or choose another column with {2}column ghi=HEADER",
      origin.file, describe_factor(factor, step, origin), origin.option_prefix,
      !origin.unit.empty() ? "W/m2"
      : units.empty()      ? "kW/m2"
                           : units[0]);
}

void check_units(const TimeSeries& series, const GhiOrigin& origin) {
  check_units(series, physics::sun_geometry(series.site, series.grid), origin);
}

void check_units(const TimeSeries& series, const physics::SunGeometry& sun, const GhiOrigin& origin) {
  if (is_running_total(series)) {
    throw InputError(
        "{}: GHI hardly ever falls, so it is an accumulated, running total; give the difference between each "
        "row and "
        "the one before, or choose another column with {}column ghi=HEADER",
        origin.file, origin.option_prefix);
  }
  const std::vector<double> days = daily_brightness(series, sun);
  if (days.empty()) {
    return;
  }
  // A fault in under half of the file is left to the flags.
  const std::size_t too_bright = days.end() - std::ranges::upper_bound(days, kTooBright);
  if (too_bright >= days.size() / 2 + 2 || days.front() > kFarTooBright || days.back() < kTooDimForADay) {
    refuse_unit(days[days.size() / 2] / kUsualBrightness, series.grid.step, origin);
  }
}

void check_scale_flags(const TimeSeries& series, Period period, const GhiOrigin& origin) {
  const Column& ghi = series.ghi();
  const Grid& grid = series.grid;
  if (count_faults(ghi).scale == 0) {
    return;
  }
  std::vector<float> flagged(grid.size, kMissing);
  std::size_t faulty = 0;
  std::size_t sound = 0;
  for (std::size_t row = grid.rows_before(period.from); row < grid.rows_before(period.until); ++row) {
    const bool is_faulty = ghi.flags[row].fault == Fault::kScale;
    flagged[row] = is_faulty ? ghi.values[row] : kMissing;
    (is_faulty ? faulty : sound) += std::isnan(ghi.values[row]) ? 0 : 1;
  }
  if (2 * faulty <= sound) {
    return;
  }
  TimeSeries part{series.site, grid};
  part.set(quantity::kGhi, std::move(flagged));
  const std::vector<double> days = daily_brightness(part, physics::sun_geometry(part.site, part.grid));
  if (days.empty()) {
    return;
  }
  const double factor = days[days.size() / 2] / kUsualBrightness;
  if (sound < faulty / 20) {
    refuse_unit(factor, grid.step, origin);
  }
  throw InputError(
      "{}: the scale of GHI changes: {}, {}. Convert those rows to the unit of the others, or leave them out "
      "with "
      "--from and --until",
      origin.file, describe_stretches(series, Fault::kScale),
      describe_factor(factor, grid.step, {origin.file}));
}

std::string_view suspected_unit(const TimeSeries& series, std::string_view quantity) {
  if (quantity == quantity::kTempAir || quantity == quantity::kTempDew ||
      quantity == quantity::kTempWetBulb) {
    return is_fahrenheit(series) ? "°F" : "";
  }
  const auto is_percentage = [](float value) { return value > 1.1F; };
  return quantity == quantity::kRelativeHumidity &&
                 std::ranges::none_of(series.find(quantity)->values, is_percentage)
             ? "fraction"
             : "";
}

}  // namespace heliocast::quality
