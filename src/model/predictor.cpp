#include "heliocast/model/predictor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "heliocast/core/error.h"
#include "heliocast/model/members.h"
#include "heliocast/quality/latest_day.h"
#include "model/answers.h"

namespace heliocast::model {
namespace {

using dataset::Frame;
/// The newest reading among the first `rows`, which a live forecast starts from. Readings on a wrong scale or
/// clock count too, or the forecast would start from the days before them as if nothing were wrong.
std::optional<std::size_t> newest_reading(const TimeSeries& series, std::size_t rows) {
  const Column& readings = series.observed();
  for (std::size_t row = rows; row-- > 0;) {
    if (!std::isnan(readings.input(row)) || readings.flags[row].fault == Fault::kScale ||
        readings.flags[row].fault == Fault::kClock) {
      return row;
    }
  }
  return std::nullopt;
}

/// Fills in a site that the model cannot forecast. A `problem` that is already there means that its readings
/// are in doubt.
void fall_back(LiveForecast& forecast, const Model& model, const ForecastRequest& request) {
  const Frame& frame = *request.frame;
  ForecastSummary& result = forecast.summary;
  const std::size_t issue = request.issues[0];
  const std::ptrdiff_t last = dataset::last_reading(frame.series, issue + 1);
  const std::size_t age = issue - last;
  const bool recent = result.problem.empty() && last >= 0 && age < frame.rows_a_day();
  const Reference reference = recent ? Reference::kCliper : Reference::kClimatology;
  forecast.block = block_of(frame, ReferenceForecaster(reference, model.config.levels, recent ? age : 0)
                                       .forecast({&request, 1}, false)[0]);
  result.source = kReferenceNames.at(static_cast<std::size_t>(reference));
  if (!result.problem.empty()) {
    return;
  }
  if (!result.last_reading) {
    result.problem = "there is no usable GHI reading before the issue time";
  } else if (const Seconds late = frame.series.grid.time(issue + 1) - *result.last_reading;
             age > 0 && late >= frame.options.max_gap) {
    result.problem =
        fmt::format("the last usable reading ended {} before the issue time", format_duration(late));
  } else if (result.problem = absent_input(model.layout, frame); result.problem.empty()) {
    result.problem = fmt::format("the model needs the last {} rows, with no gap longer than {}",
                                 frame.options.window, format_duration(frame.options.max_gap));
  }
}

}  // namespace

std::vector<std::string> columns_read_ahead(const Config& config, const TimeSeries& series) {
  std::vector<std::string> names = config.features.known_columns;
  std::erase_if(names, [&](const std::string& name) {
    return series.find(name) == nullptr || (config.reference && name != quantity::kClearSkyGhi);
  });
  return names;
}

Predictor::Predictor(const Model& model, const NetworkLoader& networks) : model_(model), sites_(model.sites) {
  if (model.config.reference) {
    forecaster_ = std::make_unique<ReferenceForecaster>(*model.config.reference, model.config.levels);
  } else {
    forecaster_ = std::make_unique<Blend>(load_blend(model, networks));
  }
}

std::size_t Predictor::history_rows() const {
  // A row's features reach back a day, or a whole horizon. Gap filling reaches a day more, and so does its
  // rule on nights.
  return model_.config.features.window + model_.config.leads + 3 * (kDay / model_.config.step);
}

Excerpt Predictor::excerpt(const TimeSeries& series, std::optional<Time> issue) const {
  const Config& config = model_.config;
  const Grid& grid = series.grid;
  if (const auto newest = issue ? std::nullopt : newest_reading(series, grid.size)) {
    issue = grid.time(*newest + 1);
  }
  if (!issue) {
    throw InputError("{}: has no usable GHI reading to forecast from; check it with `heliocast inspect`",
                     series.site.name);
  }
  const Seconds elapsed = *issue - grid.start;
  const std::ptrdiff_t next_row = elapsed / grid.step - (elapsed % grid.step < Seconds{0} ? 1 : 0);
  const std::size_t history = history_rows();
  return {series.slice(next_row - static_cast<std::ptrdiff_t>(history), history + config.leads), history - 1,
          last_reading_end(series, grid.start + next_row * grid.step)};
}

std::vector<LiveForecast> Predictor::latest(std::vector<Excerpt> excerpts) const {
  std::vector<LiveForecast> results(excerpts.size());
  std::vector<Frame> frames;
  frames.reserve(excerpts.size());
  std::vector<ForecastRequest> requests;
  for (std::size_t site = 0; site < excerpts.size(); ++site) {
    auto& [recent, issue, last_reading, trust_clock] = excerpts[site];
    const SiteProfile& profile = sites_.profile(recent.site);
    const Frame& frame =
        frames.emplace_back(std::move(recent), profile.calibration.turbidity, model_.config.features);
    const Time issued = frame.series.grid.time(issue + 1);
    ForecastSummary& summary = results[site].summary;
    summary = {.site = frame.series.site.name,
               .windows = 1,
               .first_issue = issued,
               .last_issue = issued,
               .last_reading = last_reading};
    if (const auto newest = newest_reading(frame.series, issue + 1)) {
      summary.problem =
          quality::doubt_about_latest_day(frame.series, *newest, profile.darkest_day, trust_clock);
    }
    const bool usable = summary.problem.empty() && std::ranges::binary_search(frame.usable_issues(), issue);
    requests.push_back(
        {&frame, &profile.calibration.climate, std::vector<std::size_t>(usable ? 1 : 0, issue)});
  }
  std::vector<ForecastAnswer> answers = forecaster_->forecast(requests, false);
  for (std::size_t site = 0; site < excerpts.size(); ++site) {
    LiveForecast& result = results[site];
    if (answers[site].issues.empty()) {
      fall_back(result, model_, {&frames[site], requests[site].climate, {excerpts[site].issue}});
      continue;
    }
    std::ranges::copy_if(answers[site].missing_inputs, std::back_inserter(result.summary.missing_inputs),
                         &MissingInput::windows);
    result.summary.read_ahead = columns_read_ahead(model_.config, frames[site].series);
    result.block = block_of(frames[site], std::move(answers[site]));
  }
  return results;
}

}  // namespace heliocast::model
