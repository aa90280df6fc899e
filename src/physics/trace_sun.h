#pragma once

#include "heliocast/core/parallel.h"
#include "heliocast/physics/sun.h"
#include "heliocast/physics/sun_path.h"

namespace heliocast::physics {

inline double zenith_of(const SunCircle& sun) {
  constexpr double kParallax = 8.794 / 3600;  // degrees, at the horizon
  const double cosine = std::clamp(sun.cos_zenith(sun.hour_angle), -1.0, 1.0);
  return std::acos(cosine) / kDegree + kParallax * std::sqrt(1 - cosine * cosine);
}

/// The sun over each row. It also calls `visit(row, weight, cos_zenith, normal)` for each moment of daylight
/// that it samples. Different rows may be visited from different threads.
template <typename Visit>
SunGeometry trace_sun(const Site& site, const Grid& grid, const Visit& visit) {
  const std::vector<float> zeros(grid.size);
  SunGeometry sun{zeros, zeros, zeros};
  constexpr std::size_t kRowsInJob = 8192;
  parallel_for((grid.size + kRowsInJob - 1) / kRowsInJob, [&](std::size_t job) {
    SunPath path(site);
    for (std::size_t row = job * kRowsInJob; row < std::min((job + 1) * kRowsInJob, grid.size); ++row) {
      sun.zenith[row] = zenith_of(path.at(grid.middle(row)));
      path.sample_daylight(grid.time(row), grid.step, [&](double weight, double cos_zenith, double normal) {
        sun.cos_zenith[row] += weight * cos_zenith;
        sun.extraterrestrial[row] += weight * cos_zenith * normal;
        visit(row, weight, cos_zenith, normal);
      });
    }
  });
  return sun;
}

}  // namespace heliocast::physics
