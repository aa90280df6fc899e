#pragma once

#include <functional>
#include <optional>

#include "heliocast/core/schedule.h"
#include "heliocast/model/site_references.h"
#include "heliocast/verify/scorer.h"

namespace heliocast::commands {

/// Scores one site's blocks beside its references, as they stream past. The series must outlive the object.
class SiteScoring {
 public:
  /// With `charted`, it keeps the forecasts that a report draws. Only those that `schedule` wants are scored.
  SiteScoring(const TimeSeries& observed, Period period, std::size_t leads, const std::vector<double>& levels,
              bool charted, Schedule schedule = {});

  /// May be called from several threads. What it returns must be called in time order.
  std::function<void()> take(ForecastBlock block);

  const TimeSeries& series;
  Period scored;
  verify::SiteScores scores;
  /// The forecasts to draw: those of the first lead that has daytime rows to score. Absent if there is no
  /// such lead, or no report.
  std::optional<ForecastBlock> chart;
  verify::Contest* contest = nullptr;  ///< If set, it is given each block too.

 private:
  void keep_for_chart(const ForecastBlock& block, const verify::BlockTally& tally);

  model::SiteReferences references_;
  bool charted_;
  Schedule schedule_;
};

}  // namespace heliocast::commands
