#include <algorithm>
#include <cmath>
#include <utility>

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/forecast/linear.h"
#include "heliocast/nn/network.h"
#include "model/members.h"

namespace heliocast::model {
namespace {

using features::Role;
using features::TrainingFrame;
using features::WindowSet;

/// The span of the rows that are trained or validated on.
Period learning_period(const TimeSeries& series, const std::vector<Role>& roles) {
  const auto learns = [](Role role) { return role == Role::kTraining || role == Role::kValidation; };
  const auto first = std::ranges::find_if(roles, learns);
  if (first == roles.end()) {
    throw InputError(
        "{}: no GHI reading lies in the period to train on; the data runs from {} to {}, so check --from and "
        "--until",
        series.site.name, format_time(series.grid.start), format_time(series.grid.end()));
  }
  return {series.grid.time(first - roles.begin()),
          series.grid.time(roles.rend() - std::find_if(roles.rbegin(), roles.rend(), learns))};
}

/// Moves the validation rows into those after `seen`, where an earlier model has not trained.
void validate_on_new_rows(std::vector<Role>& roles, const TimeSeries& series, Period seen,
                          const features::SplitOptions& split) {
  const Grid& grid = series.grid;
  const std::size_t first_new = grid.rows_before(seen.until);
  if (first_new == grid.rows_before(seen.from)) {
    return;
  }
  const std::vector<Role> later = features::split_rows(series, {.from = seen.until}, split);
  if (std::cmp_less(std::ranges::count(later, Role::kValidation), grid.rows_in(kDay))) {
    spdlog::warn(
        "{}: under a week of rows is new to the starting model, so validation uses rows that it has trained "
        "on, "
        "and will look too good",
        series.site.name);
    return;
  }
  std::ranges::replace(roles, Role::kValidation, Role::kTraining);
  std::copy(later.begin() + first_new, later.end(), roles.begin() + first_new);
}

/// Fits a site's constants. A site that the starting model knows keeps those that its weights were learned
/// with.
TrainingFrame prepare_site(const Config& config, const data::Reading& reading, const TrainOptions& options,
                           SiteProfile& profile) {
  const Grid& grid = reading.series.grid;
  const Period used =
      learning_period(reading.series, features::split_rows(reading.series, options.period, config.split));
  // The rows before the period and the test rows are cut off, so that nothing can depend on them.
  const std::size_t first = grid.rows_before(used.from);
  const std::size_t count = grid.rows_before(used.until) - first;
  TimeSeries series =
      reading.series.slice(static_cast<std::ptrdiff_t>(first), count).slice(0, count + config.leads);
  features::SplitOptions rest = config.split;
  rest.validation /= 1 - config.split.test;
  rest.test = 0;
  std::vector<Role> roles = features::split_rows(series, {}, rest);

  const SiteProfile* known = options.start == nullptr ? nullptr : options.start->find(series.site);
  if (known != nullptr) {
    validate_on_new_rows(roles, series, known->trained, rest);
  }
  const auto trains = [&](std::size_t row) { return roles[row] == Role::kTraining; };
  profile = {series.site,
             reading.settings,
             known == nullptr ? features::fit_turbidity(series, trains) : known->turbidity,
             {},
             used};
  features::Frame frame(std::move(series), profile.turbidity, config.features);
  profile.climate = known == nullptr ? forecast::fit_climate(frame, used, config.levels) : known->climate;
  if (known != nullptr) {
    profile.trained = {std::min(used.from, known->trained.from), std::max(used.until, known->trained.until)};
  }
  return {std::move(frame), std::move(roles)};
}

void require_examples(const WindowSet& windows, const Model& model) {
  for (const Role role : {Role::kTraining, Role::kValidation}) {
    const auto serves = [&](std::size_t issue) {
      return windows.serves({static_cast<std::uint32_t>(issue), 1}, role);
    };
    if (std::ranges::none_of(windows.issues, serves)) {
      throw InputError(
          "{}: too little usable data: no {} row has daylight and a complete window of {} rows before it; "
          "give at least a week, and check it with `heliocast inspect`",
          model.sites[0].site.name, role == Role::kTraining ? "training" : "validation", windows.window);
    }
  }
}

/// Fills the model's sites and layout.
WindowSet prepare(Model& model, std::span<const data::Reading> sites, const TrainOptions& options) {
  std::vector<std::optional<TrainingFrame>> prepared(sites.size());
  model.sites.resize(sites.size());
  parallel_for(sites.size(), [&](std::size_t site) {
    prepared[site] = prepare_site(model.config, sites[site], options, model.sites[site]);
  });
  std::vector<TrainingFrame> frames;
  frames.reserve(prepared.size());
  for (auto& frame : prepared) {
    frames.push_back(std::move(*frame));
  }
  model.layout = options.start == nullptr ? features::fit_layout(frames) : options.start->layout;
  WindowSet windows(model.layout, model.config.features);
  for (const auto& [frame, roles] : frames) {
    windows.append(frame, frame.usable_issues(), roles);
  }
  require_examples(windows, model);
  for (const SiteProfile& earlier :
       options.start == nullptr ? std::vector<SiteProfile>() : options.start->sites) {
    if (model.find(earlier.site) == nullptr) {
      model.sites.push_back(earlier);
    }
  }
  return windows;
}

void train_members(Trained& trained, const WindowSet& windows, const TrainOptions& options) {
  const Config& config = trained.model.config;
  const std::vector<std::string> names = member_names(config);
  std::vector<nn::TrainedNetwork> results(names.size());
  parallel_for(names.size(), [&](std::size_t index) {
    const std::string& name = names[index];
    const forecast::Lesson lesson{
        name, config.seed * 1000 + index, config.sensor_dropout,
        options.start == nullptr ? forecast::Arrays() : forecast::take_under(options.start->arrays, name),
        options.supervision};
    if (name == "trees") {
      results[index].arrays = forecast::train_trees(windows, config.trees, lesson);
    } else if (name == "linear") {
      results[index].arrays = forecast::train_linear(windows, lesson);
    } else {
      results[index] = nn::train_network(windows, {config.network, config.levels, options.device},
                                         config.training, lesson);
    }
  });
  for (std::size_t index = 0; index < names.size(); ++index) {
    forecast::put_under(trained.model.arrays, names[index], results[index].arrays);
  }
  trained.curve = std::move(results[0].curve);
}

double validation_rmse(const forecast::Blend& blend, const WindowSet& windows) {
  std::vector<std::size_t> issues;
  std::ranges::copy_if(windows.issues, std::back_inserter(issues), [&](std::size_t issue) {
    return windows.intervals[issue + 1].role == Role::kValidation && windows.intervals[issue + 1].daytime;
  });
  return blend.first_lead_rmse(windows, issues);
}

}  // namespace

Trained train(const Config& config, std::span<const data::Reading> sites, const TrainOptions& options) {
  nn::require_device(options.device);
  Trained trained{{config, {}, {}, {}}, {}, NAN};
  const WindowSet windows = prepare(trained.model, sites, options);
  if (config.reference) {
    return trained;
  }
  train_members(trained, windows, options);
  std::vector<forecast::Part> parts = load_parts(trained.model, options.device);
  if (parts.empty()) {
    throw NothingLearned();
  }
  const forecast::Arrays blending = forecast::Blend::fit(parts, windows, config.levels);
  forecast::put_under(trained.model.arrays, "blend", blending);
  trained.validation_rmse =
      validation_rmse({std::move(parts), blending, config.leads, config.levels}, windows);
  return trained;
}

Time test_start(const TimeSeries& series, Period period, double fraction) {
  return learning_period(series, features::split_rows(series, period, {.test = fraction})).until;
}

}  // namespace heliocast::model
