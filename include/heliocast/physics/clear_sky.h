#pragma once

#include <array>
#include <bitset>
#include <span>
#include <utility>
#include <vector>

#include "heliocast/physics/sun.h"

namespace heliocast::physics {

/// Linke turbidity at the middle of each month. It is interpolated between them.
struct Turbidity {
  std::array<double, 12> monthly{3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3};
  std::bitset<12> measured;  ///< The months in which fit_turbidity() found enough clear days.
};

/// Each interval's mean, in W/m². An interval's value does not depend on where the grid starts or ends.
struct ClearSky {
  std::vector<float> ghi;
  std::vector<float> dni;
};

/// Ineichen and Perez (2002).
ClearSky ineichen(const Site& site, const Grid& grid, const Turbidity& turbidity);

/// sun_geometry() and ineichen() from one pass over the sun's path.
std::pair<SunGeometry, ClearSky> sun_and_sky(const Site& site, const Grid& grid, const Turbidity& turbidity);

/// The turbidity at which ineichen() follows the clear intervals of `ghi`. NaN values are passed over, and
/// months with too few clear intervals borrow from the others, or keep the default.
Turbidity fit_turbidity(const Site& site, const Grid& grid, std::span<const float> ghi);

/// The clear-sky GHI of Abdullah and Mohammed (arXiv:2604.13455), each interval's mean, in W/m².
std::vector<float> paper_clear_sky(const Site& site, const Grid& grid, const SunGeometry& sun);

}  // namespace heliocast::physics
