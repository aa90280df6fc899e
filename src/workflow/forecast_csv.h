#pragma once

#include <string>
#include <vector>

#include "heliocast/core/output.h"
#include "heliocast/model/predictor.h"

namespace heliocast::workflow {

std::string forecast_header(const std::vector<double>& levels);

/// The lines of a site's forecasts for the intervals that start in `period`.
class ForecastLines {
 public:
  ForecastLines(const model::SiteForecast& forecast, Period period);

  /// Every lead of one issue, counted among the site's issues.
  void append(std::string& text, std::size_t issue) const;

 private:
  const model::SiteForecast& forecast_;
  Period period_;
  std::string site_;
  std::size_t first_row_;
  std::string
      times_;  ///< The start of each row from `first_row_`, and a comma. Every lead and issue reuses them.
};

}  // namespace heliocast::workflow
