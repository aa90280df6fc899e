#include "heliocast/physics/humidity.h"

#include <algorithm>
#include <cmath>

namespace heliocast::physics {
namespace {

// The Magnus formula over water, with the constants of Alduchov and Eskridge (1996).
constexpr double kMagnusA = 17.625;
constexpr double kMagnusB = 243.04;  // °C

/// The logarithm of the saturation vapour pressure over that at 0 °C.
double log_saturation(double temperature) { return kMagnusA * temperature / (kMagnusB + temperature); }

/// Clamps relative humidity, since sensors report 0% and a little over 100%, where the formulas fail.
double bounded(double relative_humidity) { return std::clamp(relative_humidity, 0.5, 100.0); }

}  // namespace

double dew_point(double temp_air, double relative_humidity) {
  const double log_vapour = log_saturation(temp_air) + std::log(bounded(relative_humidity) / 100);
  return kMagnusB * log_vapour / (kMagnusA - log_vapour);
}

double relative_humidity(double temp_air, double temp_dew) {
  return std::min(100 * std::exp(log_saturation(temp_dew) - log_saturation(temp_air)), 100.0);
}

// Stull (2011), J. Appl. Meteor. Climatol. 50:2267, for sea-level pressure. In cold, dry air the fit
// overshoots the air temperature, which a wet bulb cannot.
double wet_bulb(double temp_air, double relative_humidity) {
  const double rh = bounded(relative_humidity);
  const double fit = temp_air * std::atan(0.151977 * std::sqrt(rh + 8.313659)) + std::atan(temp_air + rh) -
                     std::atan(rh - 1.676331) + 0.00391838 * rh * std::sqrt(rh) * std::atan(0.023101 * rh) -
                     4.686035;
  return std::min(fit, temp_air);
}

}  // namespace heliocast::physics
