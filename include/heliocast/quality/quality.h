#pragma once

#include <cstddef>
#include <string_view>

#include "heliocast/core/time_series.h"
#include "heliocast/physics/sun.h"

namespace heliocast::quality {

/// Replaces the flags of every column, by the rules of docs/data-checks.md. Values stay as they were read.
/// It works on a grid of any step. A row's `input()` depends on no later row.
/// With `trust_clock`, no day is flagged for its clock.
void flag_faults(TimeSeries& series, bool trust_clock = false);
/// The same, with the sun over the series already at hand.
void flag_faults(TimeSeries& series, const physics::SunGeometry& sun, bool trust_clock);

struct FaultCounts {
  std::size_t impossible = 0;
  std::size_t stuck = 0;
  std::size_t outage = 0;
  std::size_t scale = 0;
  std::size_t clock = 0;

  [[nodiscard]] std::size_t total() const { return impossible + stuck + outage + scale + clock; }
};

FaultCounts count_faults(const Column& column);

/// The stretches of GHI that have `fault`, for a message: `from 2023-03-01 to 2023-04-01 and at 2 other
/// times`. Empty if there are none.
std::string describe_stretches(const TimeSeries& series, Fault fault);

/// Where a series' GHI came from. It shapes the advice in a refusal.
struct GhiOrigin {
  std::string file;
  /// The unit that GHI was converted from. Empty if none was stated.
  std::string unit;
  std::string_view option_prefix =
      "--";  ///< Of the options to advise, such as `--forecast-` for `--forecast-unit`.
};

/// Throws InputError, naming the likely cause, if the GHI as a whole is a running total, or too large or too
/// small by a large factor. It reads the values alone, not the flags, and holds even if the clock is wrong:
/// call it before the clock is checked.
void check_units(const TimeSeries& series, const GhiOrigin& origin);
void check_units(const TimeSeries& series, const physics::SunGeometry& sun, const GhiOrigin& origin);

/// Throws InputError for GHI that is `factor` times what it should be, with the unit that would explain it.
[[noreturn]] void refuse_unit(double factor, Seconds step, const GhiOrigin& origin);

/// Throws InputError if over a third of the daylight readings in `period` are flagged for their scale.
void check_scale_flags(const TimeSeries& series, Period period, const GhiOrigin& origin);

/// For a weather column whose unit is not stated: the unit that its values seem to be in, if they cannot be
/// in the series' own. Otherwise empty.
std::string_view suspected_unit(const TimeSeries& series, std::string_view quantity);

}  // namespace heliocast::quality
