#include "quality/day_of_light.h"

#include <algorithm>
#include <cmath>

namespace heliocast::quality {
namespace {

constexpr float kSunWellUp = 0.15F;  // The cosine of the zenith angle, with the sun 8.6° up.

}  // namespace

DayOfLight::DayOfLight(const TimeSeries& series, std::ptrdiff_t first) : step_(series.grid.step) {
  measure(series, first);
  take_readings(series, first, cos_zenith_.size());
}

DayOfLight::DayOfLight(const TimeSeries& series, const physics::SunGeometry& sun, RowRange rows)
    : step_(series.grid.step) {
  const auto first = static_cast<std::ptrdiff_t>(rows.first);
  const auto end = static_cast<std::ptrdiff_t>(rows.end);
  if (rows.size() == series.grid.rows_in(kDay)) {
    cos_zenith_.assign(sun.cos_zenith.begin() + first, sun.cos_zenith.begin() + end);
    extraterrestrial_.assign(sun.extraterrestrial.begin() + first, sun.extraterrestrial.begin() + end);
  } else {
    measure(series, first);
  }
  take_readings(series, first, rows.size());
}

void DayOfLight::measure(const TimeSeries& series, std::ptrdiff_t first) {
  const Grid& grid = series.grid;
  physics::SunGeometry sun =
      physics::sun_geometry(series.site, {grid.start + first * step_, step_, grid.rows_in(kDay)});
  cos_zenith_ = std::move(sun.cos_zenith);
  extraterrestrial_ = std::move(sun.extraterrestrial);
}

void DayOfLight::take_readings(const TimeSeries& series, std::ptrdiff_t first, std::size_t count) {
  const std::vector<float>& values = series.ghi().values;
  ghi_.assign(cos_zenith_.size(), kMissing);
  float least = INFINITY;
  for (std::size_t index = 0; index < count; ++index) {
    if (const std::size_t row = first + index; row < values.size()) {  // A row before the first wraps around.
      const bool stuck = row > 0 && values[row] > kNightOffset && values[row] == values[row - 1];
      ghi_[index] = stuck ? kMissing : values[row];
      least = std::fmin(least, values[row]);
    }
  }
  night_offset_ = least > kNightOffset ? 0 : std::max(least, 0.0F);
}

double DayOfLight::hours(std::size_t rows) const {
  return static_cast<double>(rows) * (step_ / (1.0 * kHour));
}

bool DayOfLight::shows_light() const {
  return std::ranges::any_of(ghi_, [&](float value) { return value > night_offset_ + 10; });
}

DayOfLight::Misfit DayOfLight::misfit(std::ptrdiff_t rows_late) const {
  constexpr float kTwilight = 4;     // W/m²
  constexpr float kFarTooHigh = 30;  // W/m²
  constexpr float kSunUp = 0.07F;
  const std::ptrdiff_t size = std::ssize(ghi_);
  Misfit found;
  for (std::ptrdiff_t row = 0; row < size; ++row) {
    const std::ptrdiff_t sun_row = (row - rows_late + size) % size;
    const float light = ghi_[row] - night_offset_;
    const float excess = light - 1.1F * extraterrestrial_[sun_row];
    found.lit_at_night += hours(cos_zenith_[sun_row] > 2 * kSunWellUp
                                    ? 0
                                    : (excess > kTwilight ? 1 : 0) + (excess > kFarTooHigh ? 1 : 0));
    found.dark_by_day += hours(light < 0.5F && cos_zenith_[sun_row] > kSunUp ? 1 : 0);
  }
  return found;
}

std::optional<Seconds> DayOfLight::lateness(Proof proof) const {
  const Misfit as_stamped = misfit(0);
  if (as_stamped.lit_at_night < 1 || as_stamped.total() < (proof == Proof::kLikely ? 2 : 5)) {
    return std::nullopt;
  }
  // Cloud shortens a day, so several shifts may fit. Their middle is the best guess.
  const std::ptrdiff_t half_day = std::ssize(ghi_) / 2;
  std::vector<std::ptrdiff_t> best;
  double least = as_stamped.total() / 4;
  for (std::ptrdiff_t late = -half_day; late < half_day; late += std::max<std::ptrdiff_t>(half_day / 48, 1)) {
    if (const double total = misfit(late).total(); total <= least) {
      best.resize(total < least ? 0 : best.size());
      best.push_back(late);
      least = total;
    }
  }
  return best.empty() ? std::nullopt : std::optional(best[best.size() / 2] * step_);
}

bool DayOfLight::is_too_bright() const {
  std::size_t daylight = 0;
  std::size_t too_high = 0;
  for (std::size_t row = 0; row < ghi_.size(); ++row) {
    if (cos_zenith_[row] > kSunWellUp && !std::isnan(ghi_[row])) {
      ++daylight;
      too_high += ghi_[row] > 1.15F * extraterrestrial_[row] + 100 ? 1 : 0;
    }
  }
  return hours(too_high) >= 3 && 3 * too_high >= daylight;
}

float DayOfLight::peak() const {
  std::size_t daylight = 0;
  float most = 0;
  for (std::size_t row = 0; row < ghi_.size(); ++row) {
    daylight += cos_zenith_[row] > kSunWellUp && !std::isnan(ghi_[row]) ? 1 : 0;
    most = std::fmax(most, brightness(ghi_[row], extraterrestrial_[row]));
  }
  return hours(daylight) >= 3 ? most : kMissing;
}

std::optional<float> DayOfLight::cloudless_level() const {
  constexpr float kHighNoon = 0.55F;
  constexpr float kMostSpread = 0.15F;
  std::size_t count = 0;
  float sum = 0;
  float least = INFINITY;
  float most = 0;
  for (std::size_t row = 0; row < ghi_.size(); ++row) {
    if (cos_zenith_[row] > 0.25F && !std::isnan(ghi_[row])) {
      // A cloudless sky lets through a share that rises with about the 0.15th power of the cosine.
      const float level = ghi_[row] / (extraterrestrial_[row] * std::pow(cos_zenith_[row], 0.15F));
      ++count;
      sum += level;
      least = std::min(least, level);
      most = std::max(most, level);
    }
  }
  const float mean = sum / static_cast<float>(count);
  const bool cloudless =
      hours(count) >= 6 && std::ranges::max(cos_zenith_) > kHighNoon && most - least < kMostSpread * mean;
  return cloudless ? std::optional(mean) : std::nullopt;
}

}  // namespace heliocast::quality
