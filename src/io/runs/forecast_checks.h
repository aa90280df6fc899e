#pragma once

// The checks that forecast files and weather runs share. Each takes one value for each interval.

#include "heliocast/quality/clock.h"
#include "heliocast/quality/quality.h"

namespace heliocast::io {

/// Throws InputError if the forecasts are far too small beside the observations, throughout or in some week.
/// Both series have the same grid.
void compare_scale(const TimeSeries& forecasts, const TimeSeries& observed, const quality::GhiOrigin& origin);

/// Throws InputError if the forecasts' daylight is not the sun's.
void check_forecast_clock(TimeSeries forecasts, const quality::StampReading& stamps);

}  // namespace heliocast::io
