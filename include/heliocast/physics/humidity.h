#pragma once

namespace heliocast::physics {

// Temperatures are in °C and relative humidity in %. NaN gives NaN.

double dew_point(double temp_air, double relative_humidity);
double relative_humidity(double temp_air, double temp_dew);
double wet_bulb(double temp_air, double relative_humidity);

}  // namespace heliocast::physics
