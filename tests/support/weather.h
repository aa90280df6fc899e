#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "heliocast/core/time_series.h"
#include "heliocast/physics/clear_sky.h"

namespace heliocast::testing {

inline constexpr Time kFirstOfMarch{std::chrono::sys_days{std::chrono::year{2023} / 3 / 1}};

/// Made-up weather: the clear sky under clouds that drift, with DNI, temperature and humidity that follow
/// them.
inline TimeSeries weather(std::size_t days, unsigned seed = 1, Seconds step = kHour,
                          Site site = {"test", 40, 0, 100}) {
  TimeSeries series{std::move(site), {kFirstOfMarch, step, days * (kDay / step)}, {}};
  const physics::ClearSky sky = physics::ineichen(series.site, series.grid, {});
  std::mt19937 random(seed);
  std::normal_distribution<float> noise;
  std::vector<float> ghi, dni, dhi, temp, humidity;
  float cloud = 0;
  for (std::size_t row = 0; row < series.grid.size; ++row) {
    cloud = 0.9F * cloud + 0.44F * noise(random);
    const float index = std::clamp(0.7F + 0.25F * cloud, 0.1F, 1.05F);
    ghi.push_back(index * sky.ghi[row]);
    dni.push_back(index * index * 0.9F * sky.dni[row]);
    dhi.push_back(ghi.back() * (1.1F - index) * 0.6F);
    temp.push_back(2 + ghi.back() / 80 + 3 * noise(random));
    humidity.push_back(std::clamp(60 - 10 * cloud + 5 * noise(random), 10.0F, 100.0F));
  }
  series.set(quantity::kGhi, ghi);
  series.set(quantity::kDni, dni);
  series.set(quantity::kDhi, dhi);
  series.set(quantity::kTempAir, temp);
  series.set(quantity::kRelativeHumidity, humidity);
  return series;
}

/// Sets `count` rows of every column from row `first`.
inline void overwrite(TimeSeries& series, std::size_t first, std::size_t count, float value) {
  for (auto& [name, column] : series.columns) {
    std::fill_n(column.values.begin() + static_cast<std::ptrdiff_t>(first),
                std::min(count, series.grid.size - first), value);
  }
}

}  // namespace heliocast::testing
