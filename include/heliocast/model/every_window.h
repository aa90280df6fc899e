#pragma once

#include <functional>
#include <mutex>

#include "heliocast/core/schedule.h"
#include "heliocast/model/predictor.h"

namespace heliocast::model {

/// Forecasts from every usable window of a series that has a target in a period, and from every run beyond
/// it. They are made a block at a time, so memory does not grow with the series. The predictor and the series
/// must outlive the object.
class EveryWindow {
 public:
  /// Each block has the forecast set `model` and, if `with_parts`, one more for each part of a blend.
  /// It has only the schedule's issues, but all their leads.
  EveryWindow(const Predictor& predictor, const TimeSeries& series, Period period, Schedule schedule = {},
              bool with_parts = false);

  /// Leaves out the forecasts that are issued outside `times`.
  void limit_issues(Period times);

  /// Processes one block, in parallel with others. The functions that it returns are called in time order.
  using BlockWork = std::function<std::function<void()>(ForecastBlock)>;

  /// Calls `work` on every block that has an issue. Throws InputError if the series lacks a needed column.
  ForecastSummary stream(const BlockWork& work);

  /// The forecasts that are issued in a period. It may be called from several threads.
  ForecastBlock block(Period issues);
  /// Summarises the blocks made so far. Throws as stream() does.
  [[nodiscard]] ForecastSummary summary() const;

  /// The usable windows whose first lead is in the period, all at once.
  [[nodiscard]] dataset::WindowSet first_leads() const;

 private:
  /// A frame with the rows that `issues` depend on, and their target rows.
  [[nodiscard]] dataset::Frame frame_for(Period issues) const;
  /// Those of `issues` at which a forecast can be made, as rows of the frame.
  [[nodiscard]] std::vector<std::size_t> usable(const dataset::Frame& frame, Period issues) const;

  const Predictor& predictor_;
  const TimeSeries& series_;
  const SiteProfile& profile_;
  std::vector<std::string> weather_names_;
  Period period_;
  Schedule schedule_;
  bool with_parts_;
  Period issues_;  ///< From the first issue time to just past the last, on step boundaries.
  std::mutex mutex_;
  ForecastSummary summary_;
};

}  // namespace heliocast::model
