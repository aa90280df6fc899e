#pragma once

#include <optional>
#include <string_view>

#include "heliocast/core/time.h"

namespace heliocast::fetch {

/// When a run counts as known if its rows have no available_time.
inline constexpr Seconds kAssumedDelay = 6 * kHour;

struct WeatherModel {
  std::string_view name;    ///< As Open-Meteo's `models` parameter spells it.
  std::string_view domain;  ///< The name under which the service stores its irradiance and its meta.json.
  Seconds step;             ///< Between the model's own values, which the service interpolates to hours.
  Seconds cycle;            ///< Between the starts of its runs.
  Seconds delay;            ///< By when after its start a run has arrived, unless something went wrong.
  Time single_runs_from;

  /// The available_time of an archived run. It is stated only where the assumed delay would be too short.
  [[nodiscard]] std::optional<Time> archived_arrival(Time issue) const {
    return delay > kAssumedDelay ? std::optional(issue + delay) : std::nullopt;
  }

  /// The last start of a cycle at or before `time`.
  [[nodiscard]] Time last_start(Time time) const { return time - time.time_since_epoch() % cycle; }
};

/// Throws InputError for a blend of models, and for a model whose timing is not known here.
const WeatherModel& weather_model(std::string_view name);

}  // namespace heliocast::fetch
