#include "heliocast/physics/sun.h"

#include "physics/trace_sun.h"

namespace heliocast::physics {

double solar_zenith(const Site& site, Time time) { return zenith_of(SunPath(site).at(time)); }

double extraterrestrial_normal(Time time) { return SunPath(Site{}).at(time).normal; }

SunGeometry sun_geometry(const Site& site, const Grid& grid) {
  return trace_sun(site, grid, [](auto...) {});
}

}  // namespace heliocast::physics
