#include "train/disguise.h"

#include <algorithm>
#include <cmath>

#include "heliocast/dataset/batch.h"

namespace heliocast::train {

TimeSeries disguised(const dataset::Frame& frame, std::mt19937_64& random) {
  const auto up_to = [&](double most) { return most * (2 * dataset::uniform(random) - 1); };
  const double gain = up_to(0.1);
  const double tilt = up_to(0.15);
  const double haze = 0.03 + up_to(0.07);
  const double depth = std::exp(up_to(0.7) - 0.2);
  const double smoothing = std::max(up_to(0.6), 0.0);
  TimeSeries series = frame.series.observed_slice(0, frame.size());
  std::vector<float>& readings = series.columns.begin()->second.values;
  double before = NAN;
  for (std::size_t row = 0; row < readings.size(); ++row) {
    const double sky = frame.clear_sky.ghi[row];
    double index = sky > dataset::kIndexOffset ? std::max(readings[row], 0.0F) / sky : NAN;
    before = index = std::isnan(before) ? index : std::lerp(index, before, smoothing);
    if (!std::isnan(index)) {
      const double afternoon = solar_time_of_day(series.site, series.grid.middle(row)) / (6.0 * kHour) - 2;
      const double air_mass = 1 / std::max(frame.sun.cos_zenith[row], 0.15F);
      readings[row] = static_cast<float>(sky * (index < 1 ? std::pow(index, depth) : index) *
                                         std::exp(gain + tilt * afternoon - haze * (air_mass - 1)));
    }
  }
  return series;
}

}  // namespace heliocast::train
