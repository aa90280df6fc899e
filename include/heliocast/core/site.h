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

/// The one rule for "the same site": within 30 km. Such places share their weather, and a provider's grid
/// cell may lie that far from the place that was asked for.
bool same_place(const Site& one, const Site& other);

/// A moment in the site's mean solar time, whose days turn at night.
Time mean_solar_time(const Site& site, Time time);

}  // namespace heliocast
