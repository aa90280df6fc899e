#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "heliocast/core/schedule.h"
#include "heliocast/model/day_totals.h"

namespace heliocast::commands {

/// A block of one site's forecasts, and which of them are wanted.
struct ChosenForecasts {
  const ForecastBlock& block;
  /// What made them: `model`, or the reference that it fell back to.
  std::string_view source;
  Schedule schedule;
  Period period;
  model::DayCorrelations day_correlations = model::kUsualDayCorrelations;

  [[nodiscard]] const ForecastSet& set() const { return block.forecasts[0]; }
  [[nodiscard]] Time issue_time(std::size_t issue) const { return block.grid.time(block.issues[issue] + 1); }
  /// The leads that both the schedule and the period want.
  [[nodiscard]] RowRange leads(std::size_t issue) const;
  /// As the column `source` gives it.
  [[nodiscard]] std::string_view source_of(Basis basis) const {
    return basis == Basis::kBoth ? source : kBasisNames.at(static_cast<std::size_t>(basis));
  }
};

/// Writes forecasts in one format.
class ForecastWriter {
 public:
  virtual ~ForecastWriter() = default;

  /// May be called from several threads. What it returns writes them, and must be called in order.
  virtual std::function<void()> take(const ChosenForecasts& forecasts) = 0;
  /// Makes the output whole. Until then, a file keeps its old content.
  virtual void commit() = 0;

  [[nodiscard]] bool has_rows() const { return has_rows_; }

 protected:
  bool has_rows_ = false;
};

/// A row for each interval, as CSV or JSON.
std::unique_ptr<ForecastWriter> interval_writer(const std::filesystem::path& path, bool json,
                                                const std::vector<double>& levels);
/// A row for each local day, as CSV or JSON.
std::unique_ptr<ForecastWriter> total_writer(const std::filesystem::path& path, bool json,
                                             const std::vector<double>& levels);
/// A chart of each block's first issue, as SVG or as text for a terminal.
std::unique_ptr<ForecastWriter> chart_writer(const std::filesystem::path& path, bool svg);

}  // namespace heliocast::commands
