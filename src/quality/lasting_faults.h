#pragma once

#include "heliocast/core/time_series.h"
#include "heliocast/physics/sun.h"

namespace heliocast::quality {

/// Flags the stretches in which each reading is possible, but together they are not: a change of unit or
/// scale, and, unless `trust_clock` is set, a clock that is hours off.
void flag_lasting_faults(TimeSeries& series, const physics::SunGeometry& sun, bool trust_clock);

/// Whether GHI up to row `last` has been dim for longer than weather is likely to keep it so.
bool ends_in_dim_spell(const TimeSeries& series, std::size_t last);

}  // namespace heliocast::quality
