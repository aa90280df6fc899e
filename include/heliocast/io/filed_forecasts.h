#pragma once

#include "heliocast/core/forecast_block.h"
#include "heliocast/io/forecast_file.h"

namespace heliocast::io {

/// What a site's forecasts hold, beside its observations.
struct ForecastCounts {
  ForecastCounts(std::span<const FiledRun> runs, const TimeSeries& series);

  std::size_t possible = 0;
  std::size_t by_day = 0;
  std::size_t missing_by_day = 0;
  std::size_t issued_within = 0;  ///< Forecasts issued inside an interval, and not at its end.
  bool is_copy = false;           ///< There is at least a day of them, and each equals its observation.
};

/// One site's forecasts from files, which it lays out as blocks.
class FiledForecasts {
 public:
  /// `runs` lie on the grid of `series`, and hold at least one possible forecast. The series and the files
  /// must outlive the object.
  FiledForecasts(std::string name, std::vector<FiledRun> runs, const TimeSeries& series);

  /// The highest lead.
  [[nodiscard]] std::size_t leads() const { return leads_; }
  /// From the first interval that is forecast to the end of the last.
  [[nodiscard]] Period period() const { return period_; }
  /// For each block, the range of runs that it is made from.
  [[nodiscard]] const std::vector<RowRange>& stretches() const { return stretches_; }

  /// If two forecasts are issued within one step, the later is used. Throws InputError if two files disagree
  /// about one forecast.
  [[nodiscard]] ForecastBlock block(RowRange stretch) const;

  /// The forecasts at the issue times and leads of another forecaster's block. NaN where there are none.
  [[nodiscard]] ForecastSet beside(const ForecastBlock& other) const;

 private:
  /// The last row of the series that ends before the run's lead 1 starts. It may lie before the series.
  [[nodiscard]] std::ptrdiff_t issue_row(const FiledRun& filed) const;

  std::string name_;
  std::vector<FiledRun> runs_;
  const TimeSeries& series_;
  std::size_t leads_ = 0;
  Period period_{Time::max(), Time::min()};
  std::vector<RowRange> stretches_;
};

}  // namespace heliocast::io
