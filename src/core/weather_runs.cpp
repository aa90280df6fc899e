#include "heliocast/core/weather_runs.h"

#include <algorithm>

#include "heliocast/core/quantity.h"

namespace heliocast {

bool WeatherRuns::has_ghi() const { return variables.at(0) == quantity::kGhi; }

std::vector<Time> WeatherRuns::issues() const {
  std::vector<Time> times(runs.size());
  std::ranges::transform(runs, times.begin(), &WeatherRun::issue);
  times.erase(std::ranges::unique(times).begin(), times.end());
  return times;
}

Period WeatherRuns::reach() const {
  Period reach{Time::max(), Time::min()};
  for (const WeatherRun& run : runs) {
    reach = {std::min(reach.from, run.arrival), std::max(reach.until, end_of(run))};
  }
  return reach;
}

}  // namespace heliocast
