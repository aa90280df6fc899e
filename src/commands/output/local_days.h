#pragma once

#include <vector>

#include "commands/output/forecast_writer.h"

namespace heliocast::commands {

/// The light of one local day, in kWh/m².
struct DayTotal {
  std::chrono::sys_days date;
  Period period;
  double total = 0;
  double measured = 0;  ///< The part of `total` from before the issue time.
  double clear_sky = 0;
  std::vector<double> quantiles;
  Basis basis{};
};

/// The wanted days of which one issue knows all the daylight: what is left of it by forecast, and the rest by
/// measurement. A part of a day must not pass for the whole.
std::vector<DayTotal> day_totals(const ChosenForecasts& chosen, std::size_t issue);

/// Whether a day still has daylight after a block's last lead.
bool has_light_after(const ChosenForecasts& chosen, std::size_t issue, Period day);

}  // namespace heliocast::commands
