#pragma once

#include <string>
#include <vector>

#include "io/table/rows.h"

namespace heliocast::io {

/// Where a table of forecasts keeps what is not its time. An index of -1 is a column that it lacks.
struct ForecastColumns {
  std::vector<Field> fields;  ///< The forecast, then a quantile for each level, then any clear sky.
  std::vector<double> levels;
  int site = -1;
  int issue = -1;
  int lead = -1;
  bool lead_in_hours = false;  ///< And not in steps.
};

/// Throws InputError, also if no column or several could be the forecast.
ForecastColumns find_forecast_columns(const TableLayout& layout, const ReadSettings& settings,
                                      const std::string& file);

}  // namespace heliocast::io
