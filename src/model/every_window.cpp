#include "heliocast/model/every_window.h"

#include <algorithm>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "model/answers.h"

namespace heliocast::model {

EveryWindow::EveryWindow(const Predictor& predictor, const TimeSeries& series, Period period,
                         Schedule schedule, bool with_parts)
    : predictor_(predictor),
      series_(series),
      profile_(predictor.profile(series.site)),
      weather_names_(predictor.model().weather_names_at(series)),
      period_(period),
      schedule_(schedule),
      with_parts_(with_parts),
      summary_{.site = series.site.name, .last_reading = last_reading_end(series, Time::max())} {
  const Grid& grid = series.grid;
  const std::ptrdiff_t last = dataset::last_reading(series, grid.size);
  issues_ = last < 0 ? Period{Time::max(), Time::min()} : Period{grid.time(1), grid.time(last + 2)};
  for (const std::string& name : weather_names_) {
    if (const WeatherRuns* runs = series.find_weather(name)) {
      const Period reach = runs->reach();
      issues_ = {std::min(issues_.from, grid.floor(reach.from)),
                 std::max(issues_.until, grid.floor(std::min(reach.until, now() + grid.step)))};
    }
  }
  const Seconds horizon = grid.step * static_cast<Seconds::rep>(predictor.model().config.leads - 1);
  limit_issues({std::max(period.from, Time::min() + horizon) - horizon, period.until});
}

void EveryWindow::limit_issues(Period times) {
  const Grid& grid = series_.grid;
  const Grid all{issues_.from, grid.step,
                 issues_.from < issues_.until ? grid.rows_in(issues_.until - issues_.from) : 0};
  issues_ = all.size == 0 ? Period{grid.start, grid.start}
                          : Period{all.time(all.rows_before(times.from)),
                                   all.time(all.rows_before(std::max(times.from, times.until)))};
}

dataset::Frame EveryWindow::frame_for(Period issues) const {
  const Grid& grid = series_.grid;
  std::ptrdiff_t first = predictor_.first_row_for(series_, grid.row_at(issues.from)) - 1;
  // Without runs, nothing is known before the series, and a window must lie within it.
  first = weather_names_.empty() ? std::max<std::ptrdiff_t>(first, 0) : first;
  return {series_.slice(first, std::max<std::ptrdiff_t>(grid.row_at(issues.until) - 1 - first, 0) +
                                   predictor_.future_rows()),
          profile_.calibration.turbidity, predictor_.model().config.features};
}

std::vector<std::size_t> EveryWindow::usable(const dataset::Frame& frame, Period issues) const {
  std::vector<std::size_t> rows = dataset::usable_issues(frame, weather_names_);
  const Grid& grid = frame.series.grid;
  std::erase_if(rows, [&](std::size_t row) {
    const Time time = grid.time(row + 1);
    return !issues.contains(time) || !issues_.contains(time) ||
           schedule_.leads_of(time, grid.step, frame.options.leads).size() == 0;
  });
  return rows;
}

ForecastBlock EveryWindow::block(Period issues) {
  const dataset::Frame frame = frame_for(issues);
  const ForecastRequest request{&frame, &profile_.calibration.climate, usable(frame, issues),
                                profile_.trained};
  ForecastAnswer answer = std::move(predictor_.forecaster().forecast({&request, 1}, with_parts_)[0]);
  std::vector<MissingInput> missing_inputs = std::move(answer.missing_inputs);
  ForecastBlock made = block_of(frame, std::move(answer));
  if (!made.issues.empty()) {
    const ForecastSummary more{.windows = made.issues.size(),
                               .first_issue = made.grid.time(made.issues.front() + 1),
                               .last_issue = made.grid.time(made.issues.back() + 1),
                               .missing_inputs = std::move(missing_inputs),
                               .read_ahead = columns_read_ahead(predictor_.model().config, series_),
                               .by_basis = count_bases(made, schedule_, period_)};
    const std::scoped_lock lock(mutex_);
    summary_.add(more);
  }
  return made;
}

ForecastSummary EveryWindow::stream(const BlockWork& work) {
  const Seconds step = series_.grid.step;
  const Seconds length = step * static_cast<Seconds::rep>(block_issues(predictor_.model().config.leads));
  parallel_in_order((issues_.until - issues_.from + length - step) / length,
                    [&](std::size_t index) -> std::function<void()> {
                      const Time first = issues_.from + length * static_cast<Seconds::rep>(index);
                      ForecastBlock made = block({first, std::min(first + length, issues_.until)});
                      return made.issues.empty() ? [] {} : work(std::move(made));
                    });
  return summary();
}

ForecastSummary EveryWindow::summary() const {
  if (summary_.windows == 0) {
    if (const std::string absent =
            absent_input(predictor_.model().layout,
                         frame_for({series_.grid.time(1), series_.grid.end() + series_.grid.step}));
        !absent.empty()) {
      throw InputError("{}; name the column with --column", absent);
    }
  }
  ForecastSummary result = summary_;
  std::erase_if(result.missing_inputs, [](const MissingInput& input) { return input.windows == 0; });
  return result;
}

dataset::WindowSet EveryWindow::first_leads() const {
  const Period issues{std::clamp(period_.from, issues_.from, issues_.until), issues_.until};
  const dataset::Frame frame = frame_for(issues);
  dataset::WindowSet windows(predictor_.model().layout, frame.options);
  windows.append(frame, usable(frame, issues));
  return windows;
}

}  // namespace heliocast::model
