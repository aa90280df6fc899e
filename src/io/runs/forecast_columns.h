#pragma once

#include <string>
#include <vector>

#include "io/table/rows.h"

namespace heliocast::io {

/// Where a table of forecasts keeps its columns other than the time. An index of -1 means that it has none.
struct ForecastColumns {
  std::vector<Field> fields;  ///< The forecast, then a quantile for each level, then any clear sky.
  std::vector<double> levels;
  int site = -1;
  int issue = -1;
  int lead = -1;
  /// Leads are given in hours, not in steps.
  bool lead_in_hours = false;
};

/// Throws InputError, also if no column or several could be the forecast.
ForecastColumns find_forecast_columns(const TableLayout& layout, const ReadSettings& settings,
                                      const std::string& file);

}  // namespace heliocast::io
