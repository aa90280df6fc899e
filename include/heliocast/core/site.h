#pragma once

#include <string>

#include "heliocast/core/time.h"

namespace heliocast {

struct Site {
  std::string name;
  double latitude = 0;   ///< Degrees north.
  double longitude = 0;  ///< Degrees east.
  double elevation = 0;  ///< Metres.
};

/// Along the Earth's surface, in kilometres.
double distance_km(const Site& one, const Site& other);

inline constexpr double kSamePlaceKm = 30;

/// The one rule for "the same site": within kSamePlaceKm. Such places share their weather, and a provider's
/// grid cell may lie that far from the place that was asked for.
bool same_place(const Site& one, const Site& other);

/// A moment in the site's mean solar time, whose days turn at night.
Time mean_solar_time(const Site& site, Time time);
/// How long after the site's mean solar midnight a moment is.
Seconds solar_time_of_day(const Site& site, Time time);
/// The date of a moment in the site's mean solar time.
std::chrono::sys_days solar_date(const Site& site, Time time);

}  // namespace heliocast
