#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "heliocast/core/forecast_block.h"
#include "heliocast/core/local_clock.h"

namespace heliocast {

/// Which forecasts are wanted: `--daily`, `--day` and `--local`. By default, all.
struct Schedule {
  std::optional<Seconds> daily;  ///< The time of day at which they are issued.
  std::optional<int> day;        ///< The calendar day of their intervals. 0 is that of the issue.
  LocalClock clock;

  /// Whether `issue` is the last step boundary up to the daily time.
  [[nodiscard]] bool has_issue(Time issue, Seconds step) const;
  /// The intervals whose middle lies in this period are wanted of the forecast that is issued then.
  [[nodiscard]] Period wanted_of(Time issue, Seconds step) const;
  /// The leads of that period, from `first` up to `end`, among the first `leads`.
  [[nodiscard]] RowRange leads_of(Time issue, Seconds step, std::size_t leads) const;
  /// Makes NaN of the first set's forecasts that are not wanted, so that no score counts them.
  void blank_unwanted(ForecastBlock& block) const;
  /// Such as `issued at 18:00, for day 1, in UTC`. Empty if all forecasts are wanted.
  [[nodiscard]] std::string describe() const;
};

/// `18:00` or `6`. Throws InputError, which names `--daily`.
Seconds parse_time_of_day(std::string_view text);

}  // namespace heliocast
