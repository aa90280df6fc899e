#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "heliocast/physics/clear_sky.h"

namespace heliocast::testing {

inline Time utc(int year, int month, int day, int hour = 0) {
  return std::chrono::sys_days{std::chrono::year{year} / month / day} + hour * kHour;
}

inline std::vector<float> clear_ghi(const Site& site, const Grid& grid, double linke = 3) {
  physics::Turbidity turbidity;
  turbidity.monthly.fill(linke);
  return physics::ineichen(site, grid, turbidity).ghi;
}

/// A clear sky on `clear_share` of the days, and otherwise broken cloud with some enhancement.
inline std::vector<float> cloudy_ghi(const Site& site, const Grid& grid, double clear_share,
                                     unsigned seed = 1, double linke = 3) {
  std::vector<float> ghi = clear_ghi(site, grid, linke);
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> unit(0, 1);
  bool clear = unit(random) < clear_share;
  for (std::size_t row = 0; row < grid.size; ++row) {
    if (row % grid.rows_in(kDay) == grid.rows_in(kDay) - 1) {
      clear = unit(random) < clear_share;
    }
    ghi[row] *= clear ? 1 : 0.1F + 1.1F * unit(random);
  }
  return ghi;
}

}  // namespace heliocast::testing
