#pragma once

#include "heliocast/core/time_series.h"
#include "heliocast/quality/quality.h"
#include "io/table/layout.h"
#include "io/weather/run_grid.h"

namespace heliocast::io {

/// The label under which the rows' light best keeps under the clear sky. It is `end`, the weather models'
/// custom, unless another is clearly better. The rows must have GHI, and not accumulated.
Label label_from_light(const RunRows& rows, std::span<const RunGroup> groups, Seconds usual,
                       ClearSkyIntegral& sky);

/// ICON's irradiance is the mean since the run's start, and GFS's that since the last sixth hour. If the sun
/// shows that the rows' GHI is such, this makes it each row's own mean, and says since when it was.
std::string undo_running_means(RunRows& rows, std::span<const RunGroup> groups, Seconds usual,
                               ClearSkyIntegral& sky);

struct FaultyRuns {
  std::size_t count = 0;
  Time newest;
  std::string_view fault;  ///< The newest one's.
};

/// Drops each run whose GHI cannot be right. A feed that breaks leaves a few such among many good ones.
std::optional<FaultyRuns> drop_faulty_runs(WeatherRuns& runs, bool trust_clock, ClearSkyIntegral& sky);

/// Throws InputError if much of the rows' GHI, in W/m², lies where the sun gives no such light. That shows a
/// wrong clock even in steps too coarse for the times of dawn and dusk, and too large a unit even under
/// clouds.
void refuse_light_in_the_dark(const RunRows& rows, std::span<const Period> spans, ClearSkyIntegral& sky);

/// Checks the unit of GHI, and its clock unless `stamps` is null. Then blanks impossible values, and
/// variables that are in another unit or are copies of the observations. Throws InputError.
void check_runs(WeatherRuns& runs, const TimeSeries& observed, const quality::GhiOrigin& origin,
                const quality::StampReading* stamps, Texts& warnings);

}  // namespace heliocast::io
