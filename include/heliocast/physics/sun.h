#pragma once

#include <vector>

#include "heliocast/core/site.h"
#include "heliocast/core/time.h"

namespace heliocast::physics {

/// An interval is daytime if the zenith angle at its middle is under this, in degrees.
inline constexpr float kDaytimeZenith = 85;

/// The geometric zenith angle, without refraction, in degrees.
double solar_zenith(const Site& site, Time time);

/// Irradiance normal to the sun above the atmosphere, in W/m².
double extraterrestrial_normal(Time time);

/// The sun over each interval of a grid. An interval's values do not depend on where the grid starts or ends.
struct SunGeometry {
  std::vector<float> zenith;      ///< At mid-interval, in degrees.
  std::vector<float> cos_zenith;  ///< The interval's mean of max(0, cos zenith): 0 if it is dark throughout.
  std::vector<float> extraterrestrial;  ///< The interval's mean on a horizontal plane, in W/m².
};

SunGeometry sun_geometry(const Site& site, const Grid& grid);

}  // namespace heliocast::physics
