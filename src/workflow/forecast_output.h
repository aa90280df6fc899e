#pragma once

#include <string>
#include <vector>

#include "heliocast/core/output.h"
#include "heliocast/model/predictor.h"

namespace heliocast::workflow {

/// The forecasts' file: a CSV table, or a JSON object whose `forecasts` has an object for each row of that
/// table.
class ForecastOutput {
 public:
  ForecastOutput(const std::filesystem::path& path, bool json, const std::vector<double>& levels);

  [[nodiscard]] bool is_json() const { return json_; }
  /// What stands before each cell of a row.
  [[nodiscard]] const std::vector<std::string>& prefixes() const { return prefixes_; }
  [[nodiscard]] bool has_rows() const { return has_rows_; }

  /// Takes text from ForecastLines.
  void write(std::string_view rows);
  void commit();

 private:
  Output output_;
  bool json_;
  bool has_rows_ = false;
  std::vector<std::string> prefixes_;
};

/// The lines of a site's forecasts for the intervals that start in `period`.
class ForecastLines {
 public:
  ForecastLines(const model::SiteForecast& forecast, Period period, const ForecastOutput& output);

  /// Every lead of one issue, counted among the site's issues.
  void append(std::string& text, std::size_t issue) const;

 private:
  const model::SiteForecast& forecast_;
  Period period_;
  const ForecastOutput& output_;
  std::string site_;
  std::string source_;
  std::size_t first_row_;
  std::string
      times_;  ///< The cell of the start of each row from `first_row_`. Every lead and issue reuses them.
};

}  // namespace heliocast::workflow
