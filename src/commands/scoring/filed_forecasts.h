#pragma once

#include "heliocast/core/forecast_block.h"
#include "heliocast/io/forecast_file.h"

namespace heliocast::commands {

/// One site's forecasts from files, which it lays out as blocks.
class FiledForecasts {
 public:
  /// `runs` lie on the grid of `series`, and hold at least one possible forecast. The series and the files
  /// must outlive the object.
  FiledForecasts(std::vector<io::FiledRun> runs, const TimeSeries& series);

  /// The highest lead.
  [[nodiscard]] std::size_t leads() const { return leads_; }
  /// From the first interval that is forecast to the end of the last.
  [[nodiscard]] Period period() const { return period_; }
  /// For each block, the range of runs that it is made from.
  [[nodiscard]] const std::vector<RowRange>& stretches() const { return stretches_; }

  /// If two forecasts are issued within one step, the later is used. Throws InputError if two files disagree
  /// about one forecast.
  [[nodiscard]] ForecastBlock block(RowRange stretch) const;

 private:
  /// The last row of the series that ends before the run's lead 1 starts. It may lie before the series.
  [[nodiscard]] std::ptrdiff_t issue_row(const io::FiledRun& filed) const;

  std::vector<io::FiledRun> runs_;
  const TimeSeries& series_;
  std::size_t leads_ = 0;
  Period period_{Time::max(), Time::min()};
  std::vector<RowRange> stretches_;
};

}  // namespace heliocast::commands
