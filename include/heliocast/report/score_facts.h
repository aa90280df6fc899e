#pragma once

#include <string>
#include <vector>

#include "heliocast/core/json.h"
#include "heliocast/core/time_series.h"
#include "heliocast/report/table.h"

namespace heliocast::report {

/// What a set of scores rests on, beyond the forecasts and the observations.
struct ScoreFacts {
  struct ReferenceFit {
    std::string site;
    Period period;
    bool includes_scored_rows = false;
  };

  struct ColumnReadAhead {
    std::string model;
    std::string column;

    bool operator==(const ColumnReadAhead&) const = default;
  };

  struct DroppedInput {
    std::string site;
    std::string model;
    std::string input;
    double share = 0;  ///< The fraction of the forecast windows that lacked the input.
  };

  std::vector<ReferenceFit> references;
  std::vector<ColumnReadAhead> read_ahead;
  std::vector<DroppedInput> dropouts;

  /// The references were fitted on the rows in `fit`.
  void add_references(const TimeSeries& series, Period scored, Period fit);
  /// Records that `model` read `column` past the issue time, unless that is already recorded.
  void add_read_ahead(std::string_view model, const std::string& column);

  /// The sentences on the columns that were read ahead.
  [[nodiscard]] std::vector<std::string> warnings() const;
  /// The sentences on dropped inputs and reference periods. Their number does not grow with the sites.
  [[nodiscard]] std::vector<std::string> notes() const;
  /// Adds `read_ahead`, `dropped_inputs` and `reference_periods`.
  void add_to(Json& json) const;
  /// Adds a column `inputs` to a table of scores, if any input was read ahead or dropped out.
  void add_to(report::Table& scores) const;
};

}  // namespace heliocast::report
