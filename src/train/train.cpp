#include "heliocast/train/train.h"

#include <malloc.h>
#include <algorithm>
#include <cmath>
#include <utility>

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/model/members.h"
#include "heliocast/model/site_directory.h"
#include "heliocast/quality/latest_day.h"
#include "train/blending.h"
#include "train/continuation.h"
#include "train/learners.h"
#include "train/memory.h"
#include "train/outages.h"

namespace heliocast::train {
namespace {

using dataset::Role;
using dataset::TrainingFrame;
using dataset::WindowSet;

[[noreturn]] void refuse_empty_period(const TimeSeries& series) {
  throw InputError(
      "{}: no GHI reading lies in the period to train on; the data runs from {} to {}, so check --from and "
      "--until",
      series.site.name, format_time(series.grid.start), format_time(series.grid.end()));
}

/// The span of the rows that are trained or validated on.
Period learning_period(const TimeSeries& series, const std::vector<Role>& roles) {
  const auto learns = [](Role role) { return role == Role::kTraining || role == Role::kValidation; };
  const auto first = std::ranges::find_if(roles, learns);
  if (first == roles.end()) {
    refuse_empty_period(series);
  }
  return {series.grid.time(first - roles.begin()),
          series.grid.time(roles.rend() - std::find_if(roles.rbegin(), roles.rend(), learns))};
}

/// How the rows that are not test rows are divided.
dataset::SplitOptions without_test(const dataset::SplitOptions& split) {
  return {split.validation / (1 - split.test), 0, split.blocks};
}

struct PreparedSite {
  TrainingFrame rows;
  model::SiteProfile profile;
  Evidence evidence;
};

/// Fits a site's constants on its rows in `period`, and weighs them against those of the starting model.
PreparedSite prepare_site(const model::Config& config, const io::Reading& reading, Period period,
                          const model::Model* start, const model::SiteProfile& earlier) {
  const Grid& grid = reading.series.grid;
  const Period used = learning_period(reading.series, dataset::split_rows(reading.series, period, {}));
  // The rows before the period and the test rows are cut off, so that nothing can depend on them.
  const std::size_t first = grid.rows_before(used.from);
  const std::size_t count = grid.rows_before(used.until) - first;
  TimeSeries series =
      reading.series.slice(static_cast<std::ptrdiff_t>(first), count)
          .slice(0, count + config.leads +
                        (reading.series.weather.empty() ? 0 : grid.rows_in(dataset::kRunMargin)));

  ContinuedRows rows =
      continue_rows(series, earlier.trained, without_test((start == nullptr ? config : start->config).split),
                    without_test(config.split));

  model::SiteProfile profile{.site = series.site,
                             .settings = reading.settings,
                             .trained = rows.trained,
                             .darkest_day = quality::darkest_day(series, used),
                             .noons = earlier.noons};
  for (const io::WeatherSummary& weather : reading.weather) {
    profile.weather_settings[weather.name] = weather.settings;
  }
  profile.noons.add(series, used);
  profile.calibration.turbidity =
      dataset::fit_turbidity(series, [&](std::size_t row) { return rows.roles[row] == Role::kTraining; });
  if (start != nullptr) {
    profile.calibration.turbidity = weigh_turbidity(earlier, profile.calibration.turbidity, rows.evidence);
  }
  dataset::Frame frame(std::move(series), profile.calibration.turbidity, config.features);
  profile.calibration.climate = model::fit_climate(frame, used, config.levels);
  if (start != nullptr) {
    profile.calibration.climate = weigh_climate(earlier, profile.calibration.climate, rows.evidence);
  }
  if (earlier.darkest_day > 0 && (profile.darkest_day == 0 || earlier.darkest_day < profile.darkest_day)) {
    profile.darkest_day = earlier.darkest_day;
  }
  return {{std::move(frame), std::move(rows.roles)}, std::move(profile), rows.evidence};
}

WindowSet make_windows(const dataset::InputLayout& layout, std::span<const TrainingFrame> frames) {
  WindowSet windows(layout, frames[0].frame.options);
  for (const auto& [frame, roles] : frames) {
    windows.append(frame, dataset::usable_issues(frame, layout), roles);
  }
  return windows;
}

/// The optional inputs that too few training windows have whole. Their weights would fit one season or none,
/// and spoil any forecast that did have them. Throws InputError for a known column, which the user asked for
/// by name.
std::vector<std::string> unusable_inputs(const WindowSet& windows, const model::Model& model) {
  const std::size_t enough = std::min<std::size_t>(windows.issues.size() / 4, 180 * kDay / model.config.step);
  std::vector<std::string> names;
  for (const dataset::Input& input : windows.layout.history) {
    const std::size_t whole = std::ranges::count_if(
        windows.issues, [&](std::size_t issue) { return windows.present[issue][input.sensor] > 0; });
    if (whole >= enough) {
      continue;
    }
    const dataset::FeatureOptions& options = model.config.features;
    const std::string cause =
        fmt::format("has a gap longer than {} in most training windows", format_duration(options.max_gap));
    if (std::ranges::count(options.known_columns, input.name) > 0) {
      throw InputError(
          "{}: the column '{}' {} of {} rows and {} leads, so it cannot be learned from; fill it in, or take "
          "it out of features.known_columns",
          model.sites[0].site.name, input.name, cause, options.window, options.leads);
    }
    spdlog::warn("the input {} {}, so the model does without it", input.name, cause);
    names.push_back(input.name);
  }
  return names;
}

void require_examples(const WindowSet& windows, const model::Model& model) {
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

/// A model that has hardly seen a run would be worse with one than without.
void require_runs(const WindowSet& windows, const model::Model& model) {
  constexpr Seconds kLeastSpan = 14 * kDay;
  const auto last_lead = static_cast<std::uint32_t>(windows.leads);
  const std::size_t served = std::ranges::count_if(windows.issues, [&](std::uint32_t issue) {
    return windows.basis({issue, 1}) == Basis::kBoth || windows.basis({issue, last_lead}) == Basis::kBoth;
  });
  if (const Seconds span = model.config.step * static_cast<Seconds::rep>(served);
      !windows.layout.weather.empty() && span < kLeastSpan / 2) {
    throw InputError(
        "{}: the runs and the readings have only {} hours in common, which is too few to learn from; give at "
        "least {} of both, or leave --weather out",
        model.sites[0].site.name, span / kHour, format_duration(kLeastSpan));
  }
}

/// The sites that have rows to learn from before the test rows. With no test rows, that must be all of them.
std::vector<PreparedSite> prepare_sites(const model::Config& config, std::span<const io::Reading> sites,
                                        const TrainOptions& options) {
  const Period period{options.period.from, config.split.test > 0
                                               ? test_start(sites, options.period, config.split.test)
                                               : options.period.until};
  std::optional<model::SiteDirectory> known;
  if (options.start != nullptr) {
    known.emplace(options.start->sites);
  }
  std::vector<std::optional<PreparedSite>> prepared(sites.size());
  parallel_for(sites.size(), [&](std::size_t site) {
    if (config.split.test == 0 || sites[site].series.grid.start < period.until) {
      prepared[site] = prepare_site(config, sites[site], period, options.start,
                                    known ? known->profile(sites[site].series.site) : model::SiteProfile{});
    }
  });
  std::vector<PreparedSite> kept;
  for (std::optional<PreparedSite>& site : prepared) {
    if (site) {
      kept.push_back(std::move(*site));
    }
  }
  return kept;
}

/// Fills the model's sites and layout, and adds up the evidence of a continued training.
WindowSet prepare(model::Model& model, std::span<const io::Reading> sites, const TrainOptions& options,
                  Evidence& evidence) {
  std::vector<TrainingFrame> frames;
  for (PreparedSite& site : prepare_sites(model.config, sites, options)) {
    frames.push_back(std::move(site.rows));
    model.sites.push_back(std::move(site.profile));
    evidence += site.evidence;
  }
  model.layout = options.start == nullptr ? dataset::fit_layout(frames) : options.start->layout;
  WindowSet windows = make_windows(model.layout, frames);
  if (options.start != nullptr) {
    require_same_weather(*options.start, sites);
    evidence += evidence_elsewhere(*options.start, sites);
    keep_earlier_sites(model, *options.start);
    if (evidence.validated_share() == 0) {
      throw InputError(
          "--init: the model has already learned from all these rows; give later rows, or all the rows that "
          "it was trained on");
    }
    require_learners(model.config, *options.start, evidence);
  } else if (const auto unusable =
                 model.config.reference ? std::vector<std::string>{} : unusable_inputs(windows, model);
             !unusable.empty()) {
    model.layout = dataset::fit_layout(frames, unusable);
    windows = make_windows(model.layout, frames);
  }
  require_examples(windows, model);
  if (!model.config.reference) {
    if (options.start == nullptr) {
      require_runs(windows, model);
    }
    add_outages(windows, frames, model.config.seed);
  }
  return windows;
}

void train_members(Trained& trained, const WindowSet& windows, const TrainOptions& options) {
  const model::Config& config = trained.model.config;
  const std::vector<model::Member> members = model::members_of(config);
  std::vector<TrainedNetwork> results(members.size());
  parallel_for(members.size(), [&](std::size_t index) {
    const auto& [kind, name] = members[index];
    const LearnerJob job{
        name,
        config.seed * 1000 + index,
        config.sensor_dropout,
        options.start == nullptr ? model::Arrays() : model::take_under(options.start->arrays, name),
        options.supervision,
        options.device};
    if (kind == model::LearnerKind::kTrees) {
      results[index].arrays = train_trees(windows, config.trees, job);
    } else if (kind == model::LearnerKind::kLinear) {
      results[index].arrays = train_linear(windows, job);
    } else {
      results[index] = train_network(windows, model::network_design(trained.model), config.training, job);
    }
  });
  for (std::size_t index = 0; index < members.size(); ++index) {
    model::put_under(trained.model.arrays, members[index].name, results[index].arrays);
  }
  trained.curve = std::move(results[0].curve);
}

double validation_rmse(const model::Blend& blend, const WindowSet& windows) {
  std::vector<std::size_t> issues;
  std::ranges::copy_if(windows.issues, std::back_inserter(issues), [&](std::size_t issue) {
    return issue < windows.first_copied_row && windows.intervals[issue + 1].role == Role::kValidation &&
           windows.intervals[issue + 1].daytime;
  });
  return model::rmse_of(blend.errors(windows, dataset::first_leads(issues)));
}

}  // namespace

Trained train_model(const model::Config& config, std::span<const io::Reading> sites,
                    const TrainOptions& options) {
  require_device(options.device);
  require_memory(config, sites, options);
  Trained trained{{config, {}, {}, {}}, {}, NAN};
  Evidence evidence;
  const WindowSet windows = prepare(trained.model, sites, options, evidence);
  if (config.reference) {
    return trained;
  }
  malloc_trim(0);  // The frames are gone, and the learners' threads cannot reuse their memory.
  train_members(trained, windows, options);
  if (options.start != nullptr) {
    trained.step = settle_continued(trained.model, *options.start, windows, evidence, options.device);
  } else {
    fit_blend(trained.model, windows, options.device);
  }
  trained.validation_rmse =
      validation_rmse(model::load_blend(trained.model, networks_on(options.device)), windows);
  return trained;
}

Time test_start(std::span<const io::Reading> sites, Period period, double fraction) {
  std::vector<Time> ends;
  for (const io::Reading& site : sites) {
    const TimeSeries& series = site.series;
    for (std::size_t row = series.grid.rows_before(period.from); row < series.grid.rows_before(period.until);
         ++row) {
      if (!std::isnan(series.observed().values[row])) {
        ends.push_back(series.grid.time(row + 1));
      }
    }
  }
  const auto kept = std::llround(static_cast<double>(ends.size()) * (1 - fraction));
  if (kept == 0) {
    refuse_empty_period(sites[0].series);
  }
  std::ranges::nth_element(ends, ends.begin() + kept - 1);
  return ends[kept - 1];
}

}  // namespace heliocast::train
