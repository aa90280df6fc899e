#include "heliocast/model/predictor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "heliocast/core/error.h"
#include "heliocast/data/latest_day.h"
#include "heliocast/features/catalogue.h"
#include "heliocast/nn/network.h"
#include "model/members.h"

namespace heliocast::model {
namespace {

using features::Frame;
using features::WindowSet;
using forecast::Reference;

/// It has no observations: add_references() adds those.
Hindcast table_of(const Frame& frame, std::vector<std::size_t> issues) {
  return {frame.series.site, frame.series.grid, {}, frame.sun.zenith, frame.clear_sky.ghi, std::move(issues)};
}

/// A reference in the model's place, with CH-PeEn's quantiles.
ForecastSet stand_in(Reference reference, const Frame& frame, const forecast::Climate& climate,
                     std::span<const std::size_t> issues, const std::vector<double>& levels,
                     std::size_t age) {
  ForecastSet set = forecast::ch_peen(frame, climate, issues, levels);
  set.ghi = forecast::reference_forecasts(reference, frame, climate, issues, age).ghi;
  set.name = "model";
  // Persistence knows nothing of the sun, by definition.
  for (std::size_t index = 0; reference != Reference::kPersistence && index < set.ghi.size(); ++index) {
    const float ceiling = frame.ceiling(issues[index / set.leads] + index % set.leads + 1);
    set.ghi[index] = std::min(set.ghi[index], ceiling);
    for (float& quantile : std::span(set.quantiles).subspan(index * levels.size(), levels.size())) {
      quantile = std::min(quantile, ceiling);
    }
  }
  return set;
}

std::vector<MissingInput> missing_inputs(const WindowSet& windows, std::span<const std::size_t> issues) {
  std::vector<MissingInput> missing;
  for (const features::Input& input : windows.layout.history) {
    const auto lacks = [&](std::size_t issue) { return windows.present[issue][input.sensor] == 0; };
    if (const auto count = std::ranges::count_if(issues, lacks)) {
      const std::string_view columns = features::columns_behind(input.name);
      missing.push_back(
          {std::string(columns.substr(0, columns.find(", or"))), static_cast<double>(count) / issues.size()});
    }
  }
  return missing;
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

/// The last of the first `rows` that a live forecast must answer for. Readings on a wrong scale or clock
/// count, or a forecast would start from the days before them as if nothing were wrong.
std::optional<std::size_t> newest_reading(const TimeSeries& series, std::size_t rows) {
  const Column& ghi = series.ghi();
  for (std::size_t row = rows; row-- > 0;) {
    if (!std::isnan(ghi.input(row)) || ghi.flags[row].fault == Fault::kScale ||
        ghi.flags[row].fault == Fault::kClock) {
      return row;
    }
  }
  return std::nullopt;
}

/// Fills in a site that the model cannot forecast. A `problem` that is already there means that its readings
/// are in doubt.
void fall_back(SiteForecast& result, const Model& model, const Frame& frame,
               const forecast::Climate& climate) {
  const std::size_t issue = result.table.issues[0];
  const std::ptrdiff_t last = features::last_reading(frame.series, issue + 1);
  const std::size_t age = issue - last;
  const bool recent = result.problem.empty() && last >= 0 && age < frame.rows_a_day();
  const Reference reference = recent ? Reference::kCliper : Reference::kClimatology;
  result.table.forecasts = {
      stand_in(reference, frame, climate, result.table.issues, model.config.levels, recent ? age : 0)};
  result.source = forecast::kReferenceNames.at(static_cast<std::size_t>(reference));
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

ForecastSet one_issue(const ForecastSet& set, std::size_t index) {
  const auto part = [&](const std::vector<float>& values, std::size_t size) {
    return std::vector<float>(values.begin() + index * size, values.begin() + (index + 1) * size);
  };
  return {set.name, set.leads, part(set.ghi, set.leads), set.levels,
          part(set.quantiles, set.leads * set.levels.size())};
}

}  // namespace

std::vector<std::string> columns_read_ahead(const Config& config, const TimeSeries& series) {
  std::vector<std::string> names = config.features.known_columns;
  std::erase_if(names, [&](const std::string& name) {
    return series.find(name) == nullptr || (config.reference && name != quantity::kClearSkyGhi);
  });
  return names;
}

Predictor::Predictor(const Model& model, forecast::Device device) : model_(model) {
  nn::require_device(device);
  if (!model.config.reference) {
    blend_.emplace(load_blend(model, device));
  }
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

SiteForecast Predictor::every_window(const TimeSeries& series, Period period, bool with_parts) const {
  const Config& config = model_.config;
  const auto [profile, frame, windows] = prepare(series, period);
  SiteForecast result{.table = table_of(frame, windows.issues),
                      .last_reading = last_reading_end(series, Time::max()),
                      .read_ahead = columns_read_ahead(config, series)};
  result.table.trained = model_.trained_periods(series);
  if (blend_) {
    result.table.forecasts = blend_->forecast(windows, windows.issues, with_parts);
    result.missing_inputs = missing_inputs(windows, windows.issues);
  } else {
    result.table.forecasts = {
        stand_in(*config.reference, frame, profile.climate, windows.issues, config.levels, 0)};
  }
  return result;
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
    auto& [recent, issue, last_reading, trust_clock] = sites[site];
    SiteForecast& result = results[site];
    result.last_reading = last_reading;
    const SiteProfile profile = model_.profile(recent.site);
    const Frame frame(std::move(recent), profile.turbidity, config.features);
    result.table = table_of(frame, {issue});
    if (const auto newest = newest_reading(frame.series, issue + 1)) {
      result.problem = data::doubt_about_latest_day(frame.series, *newest, profile.darkest_day, trust_clock);
    }
    const bool usable = result.problem.empty() && std::ranges::binary_search(frame.usable_issues(), issue);
    if (usable && blend_) {
      windows.append(frame, result.table.issues);
    }
    if (windows.issues.size() > batched.size()) {
      batched.push_back(&result);
      result.missing_inputs = missing_inputs(windows, std::span(windows.issues).last(1));
      result.read_ahead = columns_read_ahead(config, frame.series);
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

}  // namespace heliocast::model
