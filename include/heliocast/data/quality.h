#pragma once

#include <cstddef>
#include <string_view>

#include "heliocast/core/time_series.h"

namespace heliocast::data {

/// Replaces the flags of every column, by the rules of docs/data-checks.md. Values stay as they were read.
/// It works on a grid of any step. A row's `input()` depends on no later row.
void flag_faults(TimeSeries& series);

struct FaultCounts {
  std::size_t impossible = 0;
  std::size_t stuck = 0;
  std::size_t outage = 0;

  [[nodiscard]] std::size_t total() const { return impossible + stuck + outage; }
};

FaultCounts count_faults(const Column& column);

/// Throws InputError, naming `source` and the likely unit, if the GHI as a whole is too large or too small by
/// a large factor. It reads the values alone, not the flags, and holds even if the clock is wrong: call it
/// before the clock is checked.
void check_units(const TimeSeries& series, std::string_view source);

}  // namespace heliocast::data
