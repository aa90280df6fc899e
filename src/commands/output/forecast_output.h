#pragma once

#include <string>
#include <vector>

#include "heliocast/core/forecast_block.h"
#include "heliocast/core/output.h"

namespace heliocast::commands {

/// The forecasts' file: a CSV table, or a JSON object whose `forecasts` has an object for each row of that
/// table.
class ForecastOutput {
 public:
  ForecastOutput(const std::filesystem::path& path, bool json, const std::vector<double>& levels);

  [[nodiscard]] bool is_json() const { return json_; }
  /// What stands before each cell of a row.
  [[nodiscard]] const std::vector<std::string>& prefixes() const { return prefixes_; }
  [[nodiscard]] bool has_rows() const { return has_rows_; }

  /// Takes text from append_lines().
  void write(std::string_view rows);
  void commit();

 private:
  Output output_;
  bool json_;
  bool has_rows_ = false;
  std::vector<std::string> prefixes_;
};

/// Appends the lines of a block's first set, for the intervals that start in `period`. `source` says what
/// made it.
void append_lines(std::string& text, const ForecastBlock& block, const std::string& source, Period period,
                  const ForecastOutput& output);

}  // namespace heliocast::commands
