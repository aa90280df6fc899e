#pragma once

#include <string>

#include "heliocast/core/time_series.h"

// A live forecast cannot wait for the days that prove a lasting fault. It judges its last 24 hours alone,
// with what the model knows of the site.

namespace heliocast::quality {

/// The peak brightness of the darkest day in `period`, or 0 if the period does not cover the seasons.
float darkest_day(const TimeSeries& series, Period period);

/// Why the GHI of the 24 hours that end with row `last` cannot be trusted. Empty if it can. `darkest` is the
/// site's darkest_day(), or 0.
std::string doubt_about_latest_day(const TimeSeries& series, std::size_t last, float darkest,
                                   bool trust_clock);

}  // namespace heliocast::quality
