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
#include "train/fine_tuning.h"
#include "train/learners.h"
#include "train/memory.h"
#include "train/mixing.h"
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
  model::SiteCalibration& calibration = profile.calibration;
  calibration = model::usual_calibration(config);
  if (config.features.fit_sites) {
    calibration.turbidity =
        dataset::fit_turbidity(series, [&](std::size_t row) { return rows.roles[row] == Role::kTraining; });
    if (start != nullptr) {
      calibration.turbidity = weigh_turbidity(earlier, calibration.turbidity, rows.evidence);
    }
  }
  dataset::Frame frame(std::move(series), calibration.turbidity, config.features);
  if (config.features.fit_sites) {
    const model::Climate fitted = model::fit_climate(frame, used, config.levels);
    // A few days are one spell of weather, and would pass for the climate.
    constexpr double kDaysOfUsual = 10;
    const double days = rows.evidence.fresh;
    calibration.climate = start != nullptr ? weigh_climate(earlier, fitted, rows.evidence)
                          : config.prior == model::Prior::kNone
                              ? fitted
                              : model::between(calibration.climate, fitted, days / (days + kDaysOfUsual));
  }
  if (earlier.darkest_day > 0 && (profile.darkest_day == 0 || earlier.darkest_day < profile.darkest_day)) {
    profile.darkest_day = earlier.darkest_day;
  }
  return {{std::move(frame), std::move(rows.roles)}, std::move(profile), rows.evidence};
}

WindowSet make_windows(const dataset::InputLayout& layout, std::span<const TrainingFrame> frames) {
  WindowSet windows(layout, frames[0].frame.options);
  for (const auto& [frame, roles] : frames) {
    windows.append(frame, dataset::usable_issues(frame, layout.weather_names()), roles);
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

/// Fills the model's sites, and adds up the evidence of a continued training.
std::vector<TrainingFrame> prepare_frames(model::Model& model, std::span<const io::Reading> sites,
                                          const TrainOptions& options, Evidence& evidence) {
  std::vector<TrainingFrame> frames;
  for (PreparedSite& site : prepare_sites(model.config, sites, options)) {
    frames.push_back(std::move(site.rows));
    model.sites.push_back(std::move(site.profile));
    evidence += site.evidence;
  }
  return frames;
}

/// Fills the model's layout, and adds the starting model's other sites.
WindowSet prepare_windows(model::Model& model, std::span<const TrainingFrame> frames,
                          std::span<const io::Reading> sites, const TrainOptions& options,
                          Evidence& evidence) {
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
    add_outages(windows, frames, model.config.seed, model.config.disguise_sites);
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

/// Trains and blends the model's own learners. It frees the frames, unless a prior will need them.
void train_learners(Trained& trained, std::vector<TrainingFrame>& frames, std::span<const io::Reading> sites,
                    const TrainOptions& options, Evidence& evidence) {
  model::Model& model = trained.model;
  const WindowSet windows = prepare_windows(model, frames, sites, options, evidence);
  if (model.config.reference) {
    return;
  }
  if (model.config.prior == model::Prior::kNone) {
    frames.clear();
  }
  malloc_trim(0);  // The learners' threads cannot reuse what this one has freed.
  train_members(trained, windows, options);
  if (options.start != nullptr) {
    trained.step = settle_continued(model, *options.start, windows, evidence, options.device);
  } else {
    fit_blend(model, windows, options.device);
  }
  trained.validation_rmse = validation_rmse(model::load_blend(model, networks_on(options.device)), windows);
}

}  // namespace

Trained train_model(const model::Config& config, std::span<const io::Reading> sites,
                    const TrainOptions& options) {
  require_device(options.device);
  require_memory(config, sites, options);
  Trained trained{{config, {}, {}, {}}, {}, NAN};
  model::Model& model = trained.model;
  const model::Model* start = options.start;
  Evidence evidence;
  std::vector<TrainingFrame> frames = prepare_frames(model, sites, options, evidence);
  LearningDays days(frames, config.leads);
  if (config.prior == model::Prior::kGlobal) {
    model.pretrained =
        start != nullptr && start->pretrained != nullptr ? start->pretrained : model::built_in_network();
    if (start == nullptr && days.of_readings < kLeastLearningDays) {
      model.layout.history = {{std::string(quantity::kGhi)}};
      return trained;
    }
    for (TrainingFrame& site : frames) {
      site.frame.options.weather_runs &= days.with_runs >= kLeastLearningDays;
    }
  }
  train_learners(trained, frames, sites, options, evidence);
  if (start != nullptr) {
    days.of_readings = days.with_runs = evidence.earlier + evidence.fresh;
    fit_mixture(model, frames, days, options.device);
    settle_mixture(model, *start, trained.step);
    return trained;
  }
  if (model.pretrained != nullptr) {
    model.pretrained = fine_tune(model, frames, days.of_readings, options);
  }
  fit_mixture(model, frames, days, options.device);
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
