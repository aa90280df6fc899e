#include "heliocast/model/predictor.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "heliocast/core/error.h"
#include "heliocast/dataset/catalogue.h"
#include "heliocast/model/forecasters/adaptive_bands.h"
#include "heliocast/model/members.h"
#include "heliocast/quality/latest_day.h"
#include "model/answers.h"

namespace heliocast::model {
namespace {

using dataset::Frame;
/// The first step boundary at which every run of the model's has arrived.
std::optional<Time> last_arrival(const Model& model, const TimeSeries& series) {
  std::optional<Time> last;
  for (const std::string& name : model.weather_names_at(series)) {
    if (const WeatherRuns* runs = series.find_weather(name)) {
      const Time arrival = std::ranges::max(runs->runs, {}, &WeatherRun::arrival).arrival;
      last = std::max(last, std::optional(series.grid.floor(arrival + series.grid.step - Seconds{1})));
    }
  }
  return last;
}

std::map<std::string, Time> newest_runs(const Model& model, const Frame& frame, std::size_t issue) {
  std::map<std::string, Time> starts;
  for (const std::string& name : model.weather_names_at(frame.series)) {
    const dataset::RunIndex index(frame.series.find_weather(name), frame.series.grid);
    for (std::size_t row = issue + 1; row <= issue + model.config.leads; ++row) {
      if (const auto* entry = index.newest(issue, static_cast<std::ptrdiff_t>(row))) {
        starts[name] = std::max(starts[name], entry->issue);
      }
    }
  }
  return starts;
}

/// Why the last reading is not recent. Empty if it is.
std::string lateness(const ForecastSummary& summary, const Frame& frame) {
  if (!summary.last_reading) {
    return "there is no usable GHI reading before the issue time";
  }
  const Seconds late = summary.last_issue - *summary.last_reading;
  return late > Seconds{0} && late >= frame.options.max_gap
             ? fmt::format("the last usable reading ended {} before the issue time", format_duration(late))
             : "";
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
  if (result.problem = lateness(result, frame); !result.problem.empty()) {
    return;
  }
  if (result.problem = absent_input(model.layout, frame); result.problem.empty()) {
    result.problem = fmt::format(
        "the model needs the last {} rows{}", frame.options.window,
        frame.options.mask_gaps ? "" : ", with no gap longer than " + format_duration(frame.options.max_gap));
  }
}

}  // namespace

void ForecastSummary::add(const ForecastSummary& more) {
  if (more.windows == 0) {
    return;
  }
  first_issue = windows == 0 ? more.first_issue : std::min(first_issue, more.first_issue);
  last_issue = windows == 0 ? more.last_issue : std::max(last_issue, more.last_issue);
  windows += more.windows;
  read_ahead = more.read_ahead;
  std::ranges::transform(by_basis, more.by_basis, by_basis.begin(), std::plus());
  // Several features, and several parts of a model, may read one column. Its windows count once.
  std::map<std::string, std::size_t> counted;
  for (const MissingInput& input : more.missing_inputs) {
    const auto known = std::ranges::find(missing_inputs, input.name, &MissingInput::name);
    const std::size_t added = input.windows - std::min(input.windows, counted[input.name]);
    (known != missing_inputs.end() ? *known : missing_inputs.emplace_back(input.name)).windows += added;
    counted[input.name] += added;
  }
}

std::vector<std::string> columns_read_ahead(const Config& config, const TimeSeries& series) {
  std::vector<std::string> names = config.features.known_columns;
  std::erase_if(names, [&](const std::string& name) {
    return series.find(name) == nullptr || (config.reference && name != quantity::kClearSkyGhi);
  });
  return names;
}

BasisCounts count_bases(const ForecastBlock& block, const Schedule& schedule, Period period) {
  BasisCounts counts{};
  const ForecastSet& set = block.forecasts[0];
  for (std::size_t issue = 0; issue < block.issues.size(); ++issue) {
    const RowRange leads =
        schedule.leads_of(block.grid.time(block.issues[issue] + 1), block.grid.step, set.leads);
    for (std::size_t lead = leads.first; lead < leads.end; ++lead) {
      if (const std::size_t row = block.issues[issue] + lead;
          block.clear_sky[row] > 0 && period.contains(block.grid.time(row))) {
        ++counts.at(static_cast<std::size_t>(set.basis(set.at(issue, lead))));
      }
    }
  }
  return counts;
}

std::string describe_bases(const BasisCounts& counts) {
  constexpr std::array<std::string_view, kBasisNames.size()> kLacks{"", "no run", "no recent reading",
                                                                    "neither a run nor a recent reading"};
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  std::vector<std::string> parts;
  for (std::size_t basis = 1; basis < counts.size(); ++basis) {
    if (counts.at(basis) > 0) {
      parts.push_back(fmt::format("{:.3g}% had {}", 100 * static_cast<double>(counts.at(basis)) / total,
                                  kLacks.at(basis)));
    }
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

Predictor::Predictor(const Model& model, const NetworkLoader& networks)
    : model_(model),
      sites_(model.sites),
      anywhere_{.calibration = usual_calibration(model.config)},
      forecaster_(load_forecaster(model, networks)) {}

const SiteProfile& Predictor::profile(const Site& site) const {
  return model_.sites.empty() ? anywhere_ : sites_.profile(site);
}

std::vector<Period> Predictor::trained_periods(const TimeSeries& series) const {
  return model_.is_global() ? pretrained_periods(series) : sites_.trained_periods(series);
}

std::ptrdiff_t Predictor::first_row_for(const TimeSeries& series, std::ptrdiff_t next_row) const {
  // A row's features reach back a day, or a whole horizon. Gap filling reaches a day more, and so does its
  // rule on nights.
  const Config& config = model_.config;
  const Seconds least = std::max<Seconds>(config.step * (config.features.window + config.leads) + 3 * kDay,
                                          model_.weather_names_at(series).empty() ? 0 * kDay : kRunMemory);
  const Seconds record =
      model_.pretrained != nullptr || model_.layout.reads_record() ? dataset::kRecordSpan : 0 * kDay;
  const Seconds most = least + record + (config.adapt_bands ? kAdaptationSpan + kDay : 0 * kDay);
  // What lies further back matters only where there are readings.
  const std::ptrdiff_t first_reading = series.grid.size == 0 ? next_row : 0;
  return std::clamp<std::ptrdiff_t>(first_reading - least / config.step, next_row - most / config.step,
                                    next_row - least / config.step);
}

std::size_t Predictor::future_rows() const {
  return model_.config.leads + (model_.layout.weather.empty() ? 0 : dataset::kRunMargin / model_.config.step);
}

Excerpt Predictor::excerpt(const TimeSeries& series, std::optional<Time> issue) const {
  const Grid& grid = series.grid;
  if (const auto newest = issue ? std::nullopt : newest_reading(series, grid.size)) {
    issue = grid.time(*newest + 1);
  }
  issue = issue ? issue : last_arrival(model_, series);
  if (!issue) {
    throw InputError("{}: has no usable GHI reading to forecast from; check it with `heliocast inspect`",
                     series.site.name);
  }
  const std::ptrdiff_t next_row = grid.row_at(*issue);
  const std::ptrdiff_t first = first_row_for(series, next_row);
  const std::size_t history = next_row - first;
  return {series.slice(first, history + future_rows()), history - 1,
          last_reading_end(series, grid.start + next_row * grid.step)};
}

std::vector<LiveForecast> Predictor::latest(std::vector<Excerpt> excerpts) const {
  std::vector<LiveForecast> results(excerpts.size());
  std::vector<Frame> frames;
  frames.reserve(excerpts.size());
  std::vector<ForecastRequest> requests;
  for (std::size_t site = 0; site < excerpts.size(); ++site) {
    auto& [recent, issue, last_reading, trust_clock] = excerpts[site];
    const SiteProfile& known = profile(recent.site);
    Frame& frame =
        frames.emplace_back(std::move(recent), known.calibration.turbidity, model_.config.features);
    const Time issued = frame.series.grid.time(issue + 1);
    ForecastSummary& summary = results[site].summary;
    summary = {.site = frame.series.site.name,
               .windows = 1,
               .first_issue = issued,
               .last_issue = issued,
               .last_reading = last_reading};
    if (const auto newest = newest_reading(frame.series, issue + 1)) {
      summary.problem =
          quality::doubt_about_latest_day(frame.series, *newest, known.darkest_day, trust_clock);
    }
    if (!summary.problem.empty()) {
      // Readings in doubt must not count, but a run can still serve.
      TimeSeries runs_alone = frame.series;
      for (auto& [name, column] : runs_alone.columns) {
        std::ranges::fill(std::span(column.values).first(issue + 1), kMissing);
      }
      frame = frame.with_series(std::move(runs_alone));
    }
    const bool usable = std::ranges::binary_search(
        dataset::usable_issues(frame, model_.weather_names_at(frame.series)), issue);
    requests.push_back(
        {&frame, &known.calibration.climate, std::vector<std::size_t>(usable ? 1 : 0, issue), known.trained});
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
    result.summary.newest_runs = newest_runs(model_, frames[site], excerpts[site].issue);
    result.block = block_of(frames[site], std::move(answers[site]));
    if (result.summary.problem.empty() && result.block.forecasts[0].basis(0) >= Basis::kWeather) {
      result.summary.problem = lateness(result.summary, frames[site]);
    }
  }
  return results;
}

}  // namespace heliocast::model
