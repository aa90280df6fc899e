#pragma once

#include <map>

#include "heliocast/core/weather_runs.h"
#include "io/weather/run_spans.h"

namespace heliocast::io {

/// A site's clear sky over any span of time, on steps of a few minutes that are computed as they are needed.
class ClearSkyIntegral {
 public:
  ClearSkyIntegral(Site site, const Grid& grid);

  /// In W/m². It is a little above 0 in the dark, so that ratios of it are defined.
  double mean(Period span);
  double at(Time moment) { return mean({moment - step_, moment + step_}); }

 private:
  Site site_;
  Seconds step_;
  std::map<std::chrono::sys_days, std::vector<float>> days_;
};

/// Lays rows that hold means over `spans` on the intervals of an endless `grid`. Coarser irradiance is spread
/// by the clear sky and keeps its energy. Members are averaged, and their spread in GHI is one more variable.
WeatherRuns lay_runs(const RunRows& rows, std::span<const RunGroup> groups, std::span<const Period> spans,
                     const Grid& grid, ClearSkyIntegral& sky, Seconds delay);

}  // namespace heliocast::io
