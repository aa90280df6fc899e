#include "heliocast/model/predictor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "heliocast/core/error.h"
#include "heliocast/features/catalogue.h"
#include "heliocast/nn/network.h"
#include "model/members.h"

namespace heliocast::model {
namespace {

using features::Frame;
using features::WindowSet;
using forecast::Reference;

Hindcast table_of(const Frame& frame, Period period, std::vector<std::size_t> issues) {
  const TimeSeries& series = frame.series;
  Hindcast table{series.site,
                 series.grid,
                 std::vector<float>(frame.size(), kMissing),
                 frame.sun.zenith,
                 frame.clear_sky.ghi,
                 std::move(issues),
                 {},
                 {Time{}, Time{}}};
  const Column& ghi = series.ghi();
  for (std::size_t row = series.grid.rows_before(period.from); row < series.grid.rows_before(period.until);
       ++row) {
    table.observed[row] = ghi.truth(row);
  }
  return table;
}

void append_references(Hindcast& table, const Frame& frame, const forecast::Climate& climate,
                       const std::vector<double>& levels) {
  for (const Reference reference :
       {Reference::kPersistence, Reference::kSmartPersistence, Reference::kClimatology, Reference::kCliper}) {
    table.forecasts.push_back(forecast::reference_forecasts(reference, frame, climate, table.issues));
  }
  if (!levels.empty()) {
    table.forecasts.push_back(forecast::ch_peen(frame, climate, table.issues, levels));
  }
}

/// A reference in the model's place, with CH-PeEn's quantiles.
ForecastSet stand_in(Reference reference, const Frame& frame, const forecast::Climate& climate,
                     std::span<const std::size_t> issues, const std::vector<double>& levels,
                     std::size_t age) {
  ForecastSet set = forecast::ch_peen(frame, climate, issues, levels);
  set.ghi = forecast::reference_forecasts(reference, frame, climate, issues, age).ghi;
  set.name = "model";
  return set;
}

std::vector<std::string> missing_inputs(const WindowSet& windows, std::span<const std::size_t> issues) {
  std::vector<std::string> names;
  for (const features::Input& input : windows.layout.history) {
    if (std::ranges::any_of(issues,
                            [&](std::size_t issue) { return windows.present[issue][input.sensor] == 0; })) {
      const std::string_view columns = features::columns_behind(input.name);
      names.emplace_back(columns.substr(0, columns.find(", or")));
    }
  }
  return names;
}

/// Names the first needed feature that has no daylight value in the frame. Empty if there is none.
std::string absent_input(const features::Layout& layout, const Frame& frame) {
  for (const features::Input& input : layout.history) {
    if (input.sensor > 0) {
      continue;
    }
    const std::vector<float> values = features::compute(input.name, frame);
    bool wanted = false;
    bool found = false;
    for (std::size_t row = 0; row < values.size() && !found; ++row) {
      wanted = wanted || (!frame.dark(row) && !std::isnan(frame.ghi[row]));
      found = frame.sun.zenith[row] < physics::kDaytimeZenith && !std::isnan(values[row]);
    }
    if (wanted && !found) {
      return features::missing_input_message(frame.series, input.name);
    }
  }
  return {};
}

std::optional<Time> last_reading_end(const TimeSeries& series, Time until) {
  const std::ptrdiff_t last = features::last_reading(series, series.grid.rows_before(until));
  return last < 0 ? std::nullopt : std::optional(series.grid.time(last + 1));
}

/// Fills in a site that the model cannot forecast.
void fall_back(SiteForecast& result, const Model& model, const Frame& frame,
               const forecast::Climate& climate) {
  const std::size_t issue = result.table.issues[0];
  const std::ptrdiff_t last = features::last_reading(frame.series, issue + 1);
  const std::size_t age = issue - last;
  const bool recent = last >= 0 && age < frame.rows_a_day();
  const Reference reference = recent ? Reference::kCliper : Reference::kClimatology;
  result.table.forecasts = {
      stand_in(reference, frame, climate, result.table.issues, model.config.levels, recent ? age : 0)};
  result.source = forecast::kReferenceNames.at(static_cast<std::size_t>(reference));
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

ForecastSet one_issue(const ForecastSet& set, std::size_t index) {
  const auto part = [&](const std::vector<float>& values, std::size_t size) {
    return std::vector<float>(values.begin() + index * size, values.begin() + (index + 1) * size);
  };
  return {set.name, set.leads, part(set.ghi, set.leads), set.levels,
          part(set.quantiles, set.leads * set.levels.size())};
}

}  // namespace

Predictor::Predictor(const Model& model, forecast::Device device) : model_(model) {
  nn::require_device(device);
  if (model.config.reference) {
    return;
  }
  std::vector<forecast::Part> parts = load_parts(model, device);
  if (parts.empty()) {
    throw InputError("it holds no learner");
  }
  blend_.emplace(std::move(parts), forecast::take_under(model.arrays, "blend"), model.config.leads,
                 model.config.levels);
}

struct Predictor::Prepared {
  SiteProfile profile;
  Frame frame;
  WindowSet windows;
};

Predictor::Prepared Predictor::prepare(const TimeSeries& series, Period period) const {
  const Config& config = model_.config;
  SiteProfile profile = model_.profile(series.site);
  Frame frame(series.slice(0, series.grid.size + config.leads), profile.turbidity, config.features);
  const Grid& grid = frame.series.grid;
  const std::ptrdiff_t last = features::last_reading(series, series.grid.size);
  std::vector<std::size_t> issues = frame.usable_issues();
  std::erase_if(issues, [&](std::size_t issue) {
    return std::cmp_greater(issue, last) || grid.time(issue + config.leads) < period.from ||
           grid.time(issue + 1) >= period.until;
  });
  WindowSet windows(model_.layout, config.features);
  windows.append(frame, issues);
  if (const std::string absent = windows.issues.empty() ? absent_input(model_.layout, frame) : "";
      !absent.empty()) {
    throw InputError("{}; name the column with --column", absent);
  }
  return {std::move(profile), std::move(frame), std::move(windows)};
}

WindowSet Predictor::first_leads_in(const TimeSeries& series, Period period) const {
  WindowSet windows = prepare(series, period).windows;
  std::erase_if(windows.issues,
                [&](std::size_t issue) { return !period.contains(series.grid.time(issue + 1)); });
  return windows;
}

SiteForecast Predictor::every_window(const TimeSeries& series, Period period, bool for_scoring) const {
  const Config& config = model_.config;
  const auto [profile, frame, windows] = prepare(series, period);
  SiteForecast result{.table = table_of(frame, period, windows.issues),
                      .missing_inputs = missing_inputs(windows, windows.issues)};
  result.last_reading = last_reading_end(series, Time::max());
  result.table.trained = profile.trained;
  if (blend_) {
    result.table.forecasts = blend_->forecast(windows, windows.issues, for_scoring);
  } else {
    result.table.forecasts = {
        stand_in(*config.reference, frame, profile.climate, windows.issues, config.levels, 0)};
  }
  if (for_scoring) {
    append_references(result.table, frame, profile.climate, config.levels);
  }
  return result;
}

Excerpt Predictor::excerpt(const TimeSeries& series, std::optional<Time> issue) const {
  const Config& config = model_.config;
  const Grid& grid = series.grid;
  issue = issue ? issue : last_reading_end(series, Time::max());
  if (!issue) {
    throw InputError("{}: has no usable GHI reading to forecast from; check it with `heliocast inspect`",
                     series.site.name);
  }
  const Seconds elapsed = *issue - grid.start;
  const std::ptrdiff_t next_row = elapsed / grid.step - (elapsed % grid.step < Seconds{0} ? 1 : 0);
  // A row's features reach back a day, or a whole horizon. Gap filling reaches a day more, and so does its
  // rule on nights.
  const std::size_t history = config.features.window + config.leads + 3 * grid.rows_in(kDay);
  return {series.slice(next_row - static_cast<std::ptrdiff_t>(history), history + config.leads), history - 1,
          last_reading_end(series, grid.start + next_row * grid.step)};
}

std::vector<SiteForecast> Predictor::latest(std::vector<Excerpt> sites) const {
  const Config& config = model_.config;
  WindowSet windows(model_.layout, config.features);
  std::vector<SiteForecast> results(sites.size());
  std::vector<SiteForecast*> batched;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    auto& [recent, issue, last_reading] = sites[site];
    SiteForecast& result = results[site];
    result.last_reading = last_reading;
    const SiteProfile profile = model_.profile(recent.site);
    const Frame frame(std::move(recent), profile.turbidity, config.features);
    result.table = table_of(frame, {}, {issue});
    const bool usable = std::ranges::binary_search(frame.usable_issues(), issue);
    if (usable && blend_) {
      windows.append(frame, result.table.issues);
    }
    if (windows.issues.size() > batched.size()) {
      batched.push_back(&result);
      result.missing_inputs = missing_inputs(windows, std::span(windows.issues).last(1));
    } else if (usable && !blend_) {
      result.table.forecasts = {
          stand_in(*config.reference, frame, profile.climate, result.table.issues, config.levels, 0)};
    } else {
      fall_back(result, model_, frame, profile.climate);
    }
  }
  if (!batched.empty()) {
    const ForecastSet all = blend_->forecast(windows, windows.issues, false)[0];
    for (std::size_t index = 0; index < batched.size(); ++index) {
      batched[index]->table.forecasts = {one_issue(all, index)};
    }
  }
  return results;
}

Hindcast hindcast(const Model& model, const TimeSeries& series, Period period, forecast::Device device) {
  return Predictor(model, device).every_window(series, period, true).table;
}

void add_references(Hindcast& forecasts, const TimeSeries& series, Period fit,
                    const std::vector<double>& levels) {
  const Frame frame(series, features::fit_turbidity(series, fit),
                    {.leads = forecasts.forecasts.at(0).leads, .max_gap = 3 * kHour});
  Hindcast table = table_of(frame, {}, std::move(forecasts.issues));
  table.forecasts = std::move(forecasts.forecasts);
  append_references(table, frame, forecast::fit_climate(frame, fit, levels), levels);
  forecasts = std::move(table);
}

}  // namespace heliocast::model
