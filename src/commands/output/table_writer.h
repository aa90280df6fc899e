#pragma once

#include <string>
#include <vector>

#include "commands/output/forecast_writer.h"
#include "heliocast/core/output.h"

namespace heliocast::commands {

/// A file of forecasts: a CSV table, or a JSON object whose `forecasts` has an object for each row of that
/// table.
class TableWriter : public ForecastWriter {
 public:
  /// Makes the text of whole rows.
  using Lines = std::string (*)(const ChosenForecasts&, const TableWriter&);
  /// A column for each of the quantiles' `levels` follows those of `names`.
  TableWriter(const std::filesystem::path& path, bool json, std::vector<std::string> names,
              const std::vector<double>& levels, Lines lines);

  /// What stands before each cell of a row.
  [[nodiscard]] const std::vector<std::string>& prefixes() const { return prefixes_; }
  /// What stands on either side of a time.
  [[nodiscard]] std::string_view quote() const { return json_ ? "\"" : ""; }
  [[nodiscard]] char row_end() const { return json_ ? '}' : '\n'; }
  [[nodiscard]] std::string text_cell(std::string_view text) const;

  std::function<void()> take(const ChosenForecasts& forecasts) override;
  void commit() override;

 private:
  Output output_;
  bool json_;
  Lines lines_;
  std::vector<std::string> prefixes_;
};

}  // namespace heliocast::commands
