#pragma once

#include <functional>
#include <mutex>

#include "heliocast/model/predictor.h"

namespace heliocast::model {

/// Forecasts from every usable window of a series that has a target in a period. They are made a block at a
/// time, so memory does not grow with the series. The predictor and the series must outlive the object.
class EveryWindow {
 public:
  /// Each block has the forecast set `model` and, if `with_parts`, one more for each part of a blend.
  EveryWindow(const Predictor& predictor, const TimeSeries& series, Period period, bool with_parts = false);

  /// Processes one block, in parallel with others. The functions that it returns are called in time order.
  using BlockWork = std::function<std::function<void()>(ForecastBlock)>;

  /// Calls `work` on every block that has an issue. Throws InputError if the series lacks a needed column.
  ForecastSummary stream(const BlockWork& work);

  /// The forecasts that are issued in some rows of the series. It may be called from several threads.
  ForecastBlock block(RowRange issues);
  /// Summarises the blocks made so far. Throws as stream() does.
  [[nodiscard]] ForecastSummary summary() const;

  /// The usable windows whose first lead is in the period, all at once.
  [[nodiscard]] dataset::WindowSet first_leads() const;

 private:
  /// A frame with the rows that `issues` depend on, and their target rows.
  [[nodiscard]] dataset::Frame frame_for(RowRange issues) const;
  /// Those of `issues` at which a forecast can be made, as rows of the frame.
  [[nodiscard]] std::vector<std::size_t> usable(const dataset::Frame& frame, RowRange issues) const;

  const Predictor& predictor_;
  const TimeSeries& series_;
  const SiteCalibration& calibration_;
  Period period_;
  bool with_parts_;
  RowRange issues_;
  std::mutex mutex_;
  ForecastSummary summary_;
};

}  // namespace heliocast::model
