#include "heliocast/study/tuning.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/parallel.h"
#include "heliocast/core/progress.h"
#include "heliocast/core/version.h"

namespace heliocast::study {
namespace {

/// Trials of a batch run side by side, and know only of earlier batches. Its size is fixed, so that the
/// thread count changes no result.
constexpr std::size_t kBatch = 4;
/// A trial is stopped if its validation RMSE is this many times the median of earlier trials at the same
/// epoch.
constexpr double kHopeless = 1.02;

/// The median stopping rule (Golovin et al. 2017). The first third of the epochs is too early to tell.
std::vector<double> stopping_limits(const std::vector<Trial>& trials, std::size_t epochs) {
  std::vector<double> limits(epochs, INFINITY);
  for (std::size_t epoch = std::max<std::size_t>(epochs / 3, 1); epoch + 1 < epochs; ++epoch) {
    std::vector<double> bests;
    for (const Trial& trial : trials) {
      if (const std::span curve = trial.record.curve.validation; !curve.empty() && !trial.record.stopped) {
        bests.push_back(std::ranges::min(curve.first(std::min(epoch + 1, curve.size()))));
      }
    }
    if (bests.size() >= kBatch) {
      std::ranges::sort(bests);
      limits[epoch] = kHopeless * bests[bests.size() / 2];
    }
  }
  return limits;
}

std::string outcome(const RunRecord& record) {
  if (std::isnan(record.validation_rmse)) {
    return "failed";
  }
  return record.stopped ? "stopped early" : "finished";
}

report::Table trial_table(const Tuning& tuning, const Recipe& recipe) {
  report::Table table{"Trials, with the daytime validation RMSE at lead 1 in W/m²", {{"trial"}}};
  for (const SearchRange& dimension : recipe.space) {
    table.columns.push_back({dimension.key});
  }
  table.columns.insert(table.columns.end(), {{"RMSE"}, {"seconds"}, {"outcome", false}});
  for (const Trial& trial : tuning.trials()) {
    std::vector<std::string> row{std::to_string(table.rows.size() + 1)};
    for (const std::string& assignment : trial.assignments) {
      row.push_back(assignment.substr(assignment.find('=') + 1));
    }
    row.insert(row.end(), {report::fixed(trial.record.validation_rmse, 2),
                           report::fixed(trial.record.seconds, 1), outcome(trial.record)});
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace

Tuning::Tuning(Recipe recipe, TrainingData data, const StudyFolder& folder, std::size_t budget,
               train::Device device)
    : recipe_(std::move(recipe)),
      data_(std::move(data)),
      folder_(folder),
      budget_(recipe_.space.empty() ? 0 : budget),
      device_(device) {
  replay();
}

Tuning::Proposal Tuning::proposal(Point point, bool as_given) const {
  std::vector<std::string> assignments;
  for (std::size_t side = 0; side < point.size(); ++side) {
    const SearchRange& range = recipe_.space[side];
    double value = as_given ? setting(recipe_.config, range.key).get<double>() : range.value(point[side]);
    if (!as_given && !range.integer) {
      value = std::stod(fmt::format("{:.3g}", value));
    } else if (!as_given && range.key == "network.units") {
      // The attention heads share the units equally, so round up to a multiple of their number.
      const auto heads = static_cast<double>(recipe_.config.network.heads);
      value = heads * std::ceil(value / heads);
    }
    point[side] = range.unit(value);
    assignments.push_back(fmt::format("{}={}", range.key, value));
  }
  // A trial is of the learners alone.
  model::Config config = with(with(recipe_.config, assignments), {"prior=none", "adapt_bands=false"});
  if (config.networks > 0 && config.with_trees &&
      std::ranges::none_of(assignments, [](const std::string& a) { return a.starts_with("trees."); })) {
    // No tree setting is tuned, so one network ranks the trials as well as the blend, in a fraction of the
    // time.
    config = with(config, {"model=network"});
  }
  const std::string record =
      "trials/" + folder_.record_name(config, data_, device_, fmt::to_string(fmt::join(limits_, " ")));
  return {std::move(point), std::move(assignments), std::move(config), record};
}

void Tuning::replay() {
  while (std::ranges::all_of(batch_, [&](const Proposal& one) { return folder_.has(one.record); })) {
    for (const Proposal& done : std::exchange(batch_, {})) {
      trials_.push_back({done.assignments, folder_.load(done.record)});
      history_.push_back({done.point, trials_.back().record.validation_rmse});
    }
    if (remaining() == 0) {
      return;
    }
    limits_ = stopping_limits(trials_, recipe_.config.training.epochs);
    for (Point& point :
         propose(history_, recipe_.space.size(), std::min(kBatch, remaining()), recipe_.config.seed)) {
      batch_.push_back(proposal(std::move(point), trials_.empty() && batch_.empty()));
    }
  }
}

RunRecord Tuning::attempt(const model::Config& config) const {
  // The epochs of a blend's members interleave, and cannot be held against one curve.
  const bool single = config.networks == 1 && !config.with_trees;
  double lowest = INFINITY;
  bool stopped = false;
  const auto promising = [&](const train::Epoch& epoch) {
    if (single && std::cmp_less(epoch.number - 1, limits_.size())) {
      lowest = std::min(lowest, epoch.validation_rmse);
      stopped = lowest > limits_[epoch.number - 1];
    }
    return !stopped;
  };
  try {
    RunRecord record = train_and_record(config, data_, device_, promising).second;
    record.stopped = stopped;
    return record;
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {  // Such as a loss that is not finite.
    spdlog::warn("a trial failed: {}", error.what());
    return {.version = std::string(version())};
  }
}

void Tuning::finish(const std::function<void(const std::string&)>& on_trial) {
  for (; !batch_.empty(); replay()) {
    parallel_for(batch_.size(), [&](std::size_t index) {
      const Proposal& next = batch_[index];
      if (!folder_.has(next.record)) {
        folder_.save(next.record, next.config, attempt(next.config));
      }
      const RunRecord record = folder_.load(next.record);
      on_trial(fmt::format("trial {} of {}: {}, validation RMSE {:.2f}", trials_.size() + index + 1, budget_,
                           outcome(record), record.validation_rmse));
    });
  }
}

std::size_t Tuning::best() const {
  const auto rmse = [](const Trial& trial) { return std::fmin(trial.record.validation_rmse, INFINITY); };
  const auto best = std::ranges::min_element(trials_, {}, rmse);
  if (std::isinf(rmse(*best))) {
    throw std::runtime_error("every trial failed; lower the range of training.learning_rate");
  }
  return best - trials_.begin();
}

model::Config Tuning::best_config() const {
  return trials_.empty() ? recipe_.config : with(recipe_.config, trials_[best()].assignments);
}

void publish_tuning(const Tuning& tuning, const Recipe& recipe, const StudyFolder& folder) {
  folder.write("config.json", json_text(Json::parse(tuning.best_config().text)));
  const report::Table table = trial_table(tuning, recipe);
  folder.write_table("trials", table);
  const std::vector<Trial>& trials = tuning.trials();
  write_output(
      "-",
      fmt::format("{}\nTrial {} is the best, at {:.2f} W/m² against {:.2f} for the config as given. "
                  "Being chosen flatters it, so test it on other data.\n"
                  "Its config, for `heliocast train -c`, is {}\n",
                  report::to_terminal(table), tuning.best() + 1, trials[tuning.best()].record.validation_rmse,
                  trials[0].record.validation_rmse, (folder.path() / "config.json").string()));
}

}  // namespace heliocast::study
