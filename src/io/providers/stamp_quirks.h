#pragma once

#include "io/series/raw_series.h"
#include "io/time/steps.h"

#include <algorithm>

namespace heliocast::io {

/// Open-Meteo's hourly row stamped 13:00 in India is the hour that ends at 08:00 UTC. Finer rows use the true
/// offset.
template <typename Row>
void restore_whole_hours(std::vector<Row>& rows, Time Row::* time, Seconds utc_offset) {
  const Seconds cut_off = utc_offset % kHour;
  if (std::ranges::all_of(
          rows, [&](const Row& row) { return phase_of(row.*time + cut_off, kHour) == Seconds{0}; })) {
    for (Row& row : rows) {
      row.*time += cut_off;
    }
  }
}

/// Moves a provider's stamps, which are already in UTC, to the times that its values stand for.
void undo_stamp_quirk(RawSeries& raw, const Description& description);

}  // namespace heliocast::io
