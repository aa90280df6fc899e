#include <map>
#include <utility>

#include "heliocast/physics/clear_sky.h"
#include "heliocast/physics/sun_path.h"
#include "physics/atmosphere.h"

namespace heliocast::physics {
namespace {

constexpr double kCleanest = 1;
constexpr double kHaziest = 8;
constexpr double kTypical = 3;
constexpr double kMaxAirMass = 5;  // A lower sun says more about the horizon and the sensor than the air.
/// A sky is steady if GHI changes by less than this fraction between intervals, beyond what the sun's motion
/// explains.
constexpr double kSteadyChange = 0.03;
constexpr Seconds kSpacing = std::chrono::minutes{30};  // Finer rows are thinned to this.
constexpr Seconds kClearSpell = 3 * kHour;              // A day with less steady sunshine says nothing.
constexpr std::size_t kDaysForMonth = 3;

/// The turbidity that would explain one interval, if its sky were clear.
struct Implied {
  double turbidity = NAN;  ///< NaN if the interval is missing or the sun is low.
  double extinction = 0;   ///< The share of GHI that one more unit would take.

  /// Within 5% of a GHI that some clear sky gives.
  [[nodiscard]] bool plausible() const {
    return std::abs(turbidity - std::clamp(turbidity, kCleanest, kHaziest)) * extinction < 0.05;
  }
  [[nodiscard]] double change_to(const Implied& other) const {
    return std::abs(other.turbidity - turbidity) * extinction;
  }
};

// ln GHI is all but linear in the turbidity, so one Newton step from a typical value solves it.
Implied implied(SunPath& path, const Atmosphere& air, Time from, Seconds length, double ghi) {
  if (!(ghi > 0)) {
    return {};
  }
  double clear = 0;
  double air_mass = 0;
  double extinction = 0;
  path.sample_daylight(from, length, [&](double weight, double cos_zenith, double normal) {
    const Atmosphere::Ray ray = air.ray(cos_zenith);
    const double part = weight * normal * ray.ghi * std::exp(-ray.extinction * (kTypical - 1));
    clear += part;
    air_mass += part * ray.air_mass;
    extinction += part * ray.extinction;
  });
  if (air_mass >= kMaxAirMass * clear) {
    return {};
  }
  return {kTypical + std::log(clear / ghi) * clear / extinction, extinction / clear};
}

bool steady(const Implied& before, const Implied& now, const Implied& after) {
  return now.plausible() && std::fmax(now.change_to(before), now.change_to(after)) < kSteadyChange;
}

double median_of_sorted(std::span<const double> values) {
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// The median turbidity of each local day's steady sunshine, by month.
std::array<std::vector<double>, 12> clear_days(const Site& site, const Grid& grid,
                                               std::span<const float> ghi) {
  const std::size_t stride = std::max<std::size_t>(grid.rows_in(kSpacing), 1);
  const Atmosphere air(site.elevation);
  SunPath path(site);
  const auto at = [&](std::size_t row) {
    return row < grid.size ? implied(path, air, grid.time(row), grid.step, ghi[row]) : Implied{};
  };
  std::map<std::chrono::sys_days, std::vector<double>> spells;
  Implied before;
  Implied now = at(0);
  for (std::size_t row = 0; row < grid.size; row += stride) {
    const Implied after = at(row + stride);
    if (steady(before, now, after)) {
      spells[solar_date(site, grid.middle(row))].push_back(now.turbidity);
    }
    before = std::exchange(now, after);
  }
  std::array<std::vector<double>, 12> months;
  for (auto& [day, values] : spells) {
    if (values.size() * stride >= grid.rows_in(kClearSpell)) {
      std::ranges::sort(values);
      const unsigned month{std::chrono::year_month_day{day}.month()};
      months[month - 1].push_back(median_of_sorted(values));
    }
  }
  return months;
}

/// The typical turbidity of some days. Steady thin cloud looks like haze, so only the days at most one unit
/// above the lower quartile count.
double typical_of(std::vector<double> days) {
  std::ranges::sort(days);
  const auto end = std::ranges::upper_bound(days, days[days.size() / 4] + 1);
  return std::clamp(median_of_sorted({days.begin(), end}), kCleanest, kHaziest);
}

/// A month's own value, or else an interpolation between the nearest months that have one. At least one month
/// must have a value.
double bridge(const std::array<double, 12>& monthly, std::size_t month) {
  const auto distance = [&](std::size_t direction) {
    std::size_t steps = 0;
    while (std::isnan(monthly[(month + steps * direction) % 12])) {
      ++steps;
    }
    return steps;
  };
  const std::size_t back = distance(11);
  const std::size_t ahead = distance(1);
  return std::lerp(monthly[(month + 12 - back) % 12], monthly[(month + ahead) % 12],
                   back / std::max<double>(back + ahead, 1));
}

}  // namespace

Turbidity fit_turbidity(const Site& site, const Grid& grid, std::span<const float> ghi) {
  const auto days = clear_days(site, grid, ghi);
  std::array<double, 12> own{};
  std::vector<double> all;
  for (std::size_t month = 0; month < 12; ++month) {
    own[month] = days[month].size() >= kDaysForMonth ? typical_of(days[month]) : NAN;
    all.insert(all.end(), days[month].begin(), days[month].end());
  }
  Turbidity fitted;
  if (std::ranges::any_of(own, [](double value) { return !std::isnan(value); })) {
    for (std::size_t month = 0; month < 12; ++month) {
      fitted.monthly[month] = bridge(own, month);
      fitted.measured[month] = !std::isnan(own[month]);
    }
  } else if (!all.empty()) {
    fitted.monthly.fill(typical_of(all));
  }
  return fitted;
}

}  // namespace heliocast::physics
