#include "heliocast/physics/clear_sky.h"

#include "physics/atmosphere.h"
#include "physics/trace_sun.h"

namespace heliocast::physics {
namespace {

double turbidity_on(const Turbidity& turbidity, Time time) {
  const double months = (day_of_year(time) - 0.5) * 12 / 365.25 + 11.5;  // since the middle of a past January
  const auto before = static_cast<std::size_t>(months);
  return std::lerp(turbidity.monthly[before % 12], turbidity.monthly[(before + 1) % 12], months - before);
}

/// Calls `visit(row, term(middle))` for each row, computing the term once a UTC day.
template <typename Term, typename Visit>
void with_daily(const Grid& grid, Term term, Visit visit) {
  for (std::size_t row = 0; row < grid.size;) {
    const Time next_day = std::chrono::floor<std::chrono::days>(grid.middle(row)) + kDay;
    const auto value = term(grid.middle(row));
    for (; row < grid.size && grid.middle(row) < next_day; ++row) {
      visit(row, value);
    }
  }
}

}  // namespace

std::pair<SunGeometry, ClearSky> sun_and_sky(const Site& site, const Grid& grid, const Turbidity& turbidity) {
  ClearSky sky{std::vector<float>(grid.size), std::vector<float>(grid.size)};
  const Atmosphere air(site.elevation);
  std::vector<Atmosphere::Haze> hazes(grid.size);
  with_daily(
      grid, [&](Time time) { return air.haze(turbidity_on(turbidity, time)); },
      [&](std::size_t row, const Atmosphere::Haze& haze) { hazes[row] = haze; });
  SunGeometry sun =
      trace_sun(site, grid, [&](std::size_t row, double weight, double cos_zenith, double normal) {
        const Atmosphere::Light light = air.light(air.ray(cos_zenith), hazes[row]);
        sky.ghi[row] += weight * normal * light.ghi;
        sky.dni[row] += weight * normal * light.dni;
      });
  return {std::move(sun), std::move(sky)};
}

ClearSky ineichen(const Site& site, const Grid& grid, const Turbidity& turbidity) {
  return sun_and_sky(site, grid, turbidity).second;
}

std::vector<float> paper_clear_sky(const Site& site, const Grid& grid, const SunGeometry& sun) {
  const auto overhead = [&](Time time) {
    const double normal = 1367 * (1 + 0.033 * std::cos(2 * std::numbers::pi * day_of_year(time) / 365));
    return normal * 0.7 * (1 + site.elevation / 10000);
  };
  std::vector<float> ghi(grid.size);
  with_daily(grid, overhead, [&](std::size_t row, double peak) { ghi[row] = peak * sun.cos_zenith[row]; });
  return ghi;
}

}  // namespace heliocast::physics
