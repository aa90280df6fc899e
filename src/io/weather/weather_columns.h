#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/table/rows.h"

namespace heliocast::io {

/// What a header's suffixes say, as in Open-Meteo's `VARIABLE[_previous_dayN][_memberNN][_MODEL]`.
struct ColumnOrigin {
  std::string model;  ///< Empty if it names none.
  /// Its values are from runs that started this many days before their times.
  std::optional<int> previous_day;
  std::uint32_t member = 0;

  auto operator<=>(const ColumnOrigin&) const = default;
};

struct WeatherColumn {
  Field field;  ///< Named after its quantity, or else its header.
  ColumnOrigin origin;
};

/// Every column of numbers but the layout's time and `taken`. `stated` and then `remembered` may name columns
/// and their units. Throws InputError.
std::vector<WeatherColumn> find_weather_columns(const TableLayout& layout, std::span<const int> taken,
                                                const ReadSettings& stated, const ReadSettings& remembered,
                                                const std::string& file);

/// The step of a model that Open-Meteo interpolates to hours, or else 0.
Seconds coarse_step_of(std::string_view model);

}  // namespace heliocast::io
