#include "heliocast/core/site.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace heliocast {

double distance_km(const Site& one, const Site& other) {
  constexpr double kEarthRadiusKm = 6371;
  constexpr double kRadians = std::numbers::pi / 180;
  const auto haversine = [](double degrees) { return std::pow(std::sin(degrees * kRadians / 2), 2); };
  const double central = haversine(one.latitude - other.latitude) +
                         std::cos(one.latitude * kRadians) * std::cos(other.latitude * kRadians) *
                             haversine(one.longitude - other.longitude);
  return 2 * kEarthRadiusKm * std::asin(std::sqrt(std::min(central, 1.0)));
}

bool same_place(const Site& one, const Site& other) { return distance_km(one, other) <= kSamePlaceKm; }

Time mean_solar_time(const Site& site, Time time) {
  constexpr double kSecondsPerDegree = 240;
  return time + Seconds{std::lround(site.longitude * kSecondsPerDegree)};
}

std::chrono::sys_days solar_date(const Site& site, Time time) {
  return std::chrono::floor<std::chrono::days>(mean_solar_time(site, time));
}

Seconds solar_time_of_day(const Site& site, Time time) {
  return mean_solar_time(site, time) - solar_date(site, time);
}

}  // namespace heliocast
