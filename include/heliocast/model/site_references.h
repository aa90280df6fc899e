#pragma once

#include "heliocast/core/forecast_set.h"
#include "heliocast/core/time_series.h"

// The references that every score is taken against. They depend on the site's observations and the scored
// period alone, so no model can flatter itself by bringing worse ones.

namespace heliocast::model {

/// The rows that the references learn their clear sky and constants from: those before `scored` or, with
/// under 90 days of readings there, all rows up to its end.
Period reference_period(const TimeSeries& series, Period scored);

/// Appends `persistence`, `smart_persistence`, `climatology`, `cliper` and, if there are `levels`, `ch_peen`,
/// and fills `observed`, `zenith` and `clear_sky`. `table.grid` holds every row of the series, and may reach
/// past it.
void add_references(Hindcast& table, const TimeSeries& series, Period scored, std::size_t leads,
                    const std::vector<double>& levels);

}  // namespace heliocast::model
