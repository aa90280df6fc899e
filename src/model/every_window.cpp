#include "heliocast/model/every_window.h"

#include <algorithm>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "model/answers.h"

namespace heliocast::model {

EveryWindow::EveryWindow(const Predictor& predictor, const TimeSeries& series, Period period, bool with_parts)
    : predictor_(predictor),
      series_(series),
      calibration_(predictor.sites().profile(series.site).calibration),
      period_(period),
      with_parts_(with_parts),
      summary_{.site = series.site.name,
               .first_issue = Time::max(),
               .last_issue = Time::min(),
               .last_reading = last_reading_end(series, Time::max()),
               .read_ahead = columns_read_ahead(predictor.model().config, series)} {
  const std::size_t leads = predictor.model().config.leads;
  const Grid targets{series.grid.start, series.grid.step, series.grid.size + leads};
  issues_.end = std::min<std::size_t>(dataset::last_reading(series, series.grid.size) + 1,
                                      std::max<std::size_t>(targets.rows_before(period.until), 1) - 1);
  issues_.first = std::min(std::max(targets.rows_before(period.from), leads) - leads, issues_.end);
}

dataset::Frame EveryWindow::frame_for(RowRange issues) const {
  const Config& config = predictor_.model().config;
  const std::size_t first = issues.first - std::min(issues.first, predictor_.history_rows());
  return {series_.slice(static_cast<std::ptrdiff_t>(first), issues.end - first + config.leads),
          calibration_.turbidity, config.features};
}

std::vector<std::size_t> EveryWindow::usable(const dataset::Frame& frame, RowRange issues) const {
  const std::size_t offset = series_.grid.rows_before(frame.series.grid.start);
  std::vector<std::size_t> rows = frame.usable_issues();
  std::erase_if(rows, [&](std::size_t row) {
    return offset + row < std::max(issues.first, issues_.first) ||
           offset + row >= std::min(issues.end, issues_.end);
  });
  return rows;
}

ForecastBlock EveryWindow::block(RowRange issues) {
  const dataset::Frame frame = frame_for(issues);
  const ForecastRequest request{&frame, &calibration_.climate, usable(frame, issues)};
  ForecastAnswer answer = std::move(predictor_.forecaster().forecast({&request, 1}, with_parts_)[0]);
  if (!answer.issues.empty()) {
    const std::scoped_lock lock(mutex_);
    summary_.windows += answer.issues.size();
    summary_.first_issue = std::min(summary_.first_issue, frame.series.grid.time(answer.issues.front() + 1));
    summary_.last_issue = std::max(summary_.last_issue, frame.series.grid.time(answer.issues.back() + 1));
    summary_.missing_inputs.resize(answer.missing_inputs.size());
    std::ranges::transform(answer.missing_inputs, summary_.missing_inputs, summary_.missing_inputs.begin(),
                           [](const MissingInput& now, const MissingInput& before) {
                             return MissingInput{now.name, now.windows + before.windows};
                           });
  }
  return block_of(frame, std::move(answer));
}

ForecastSummary EveryWindow::stream(const BlockWork& work) {
  const std::size_t size = block_issues(predictor_.model().config.leads);
  parallel_in_order((issues_.size() + size - 1) / size, [&](std::size_t index) -> std::function<void()> {
    const std::size_t first = issues_.first + index * size;
    ForecastBlock made = block({first, std::min(first + size, issues_.end)});
    return made.issues.empty() ? [] {} : work(std::move(made));
  });
  return summary();
}

ForecastSummary EveryWindow::summary() const {
  if (summary_.windows == 0) {
    if (const std::string absent = absent_input(predictor_.model().layout, frame_for({0, series_.grid.size}));
        !absent.empty()) {
      throw InputError("{}; name the column with --column", absent);
    }
  }
  ForecastSummary result = summary_;
  std::erase_if(result.missing_inputs, [](const MissingInput& input) { return input.windows == 0; });
  return result;
}

dataset::WindowSet EveryWindow::first_leads() const {
  const RowRange issues{std::clamp(std::max<std::size_t>(series_.grid.rows_before(period_.from), 1) - 1,
                                   issues_.first, issues_.end),
                        issues_.end};
  const dataset::Frame frame = frame_for(issues);
  dataset::WindowSet windows(predictor_.model().layout, frame.options);
  windows.append(frame, usable(frame, issues));
  return windows;
}

}  // namespace heliocast::model
