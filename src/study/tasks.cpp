#include "heliocast/study/tasks.h"

#include <algorithm>
#include <numeric>
#include <set>

#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/core/text.h"
#include "heliocast/model/every_window.h"
#include "heliocast/model/importance.h"

namespace heliocast::study {

namespace {

/// The folder whose runs are collected. Empty if the study is to be run.
std::filesystem::path collected_folder(const AblateOptions& options) {
  const io::DataOptions& data = options.data;
  if (!options.collect || (data.files.empty() && data.site_list.empty())) {
    return {};
  }
  return !options.folder.empty()
             ? options.folder
             : usual_folder(study_name(options), data.files.empty() ? data.site_list : data.files[0]);
}

StudyPlan plan_for(const AblateOptions& options) {
  const std::filesystem::path folder = collected_folder(options);
  return folder.empty() ? plan_study(options, StudyFormat::kCurrent, Json())
                        : plan_study(options, format_of(folder), stored_configs(folder));
}

/// The options, with what they imply for the configs.
AblateOptions completed(AblateOptions options) {
  std::vector<std::string> implied;
  if (const Schedule& schedule = options.data.schedule; schedule.daily && schedule.day) {
    // Two more hours allow for a change of the clock, and for intervals that do not start on the hour.
    implied.push_back("leads=" + format_duration(std::chrono::ceil<std::chrono::hours>(
                                     (*schedule.day + 1) * kDay - *schedule.daily + 2 * kHour)));
  }
  options.config.assignments.insert(options.config.assignments.begin(), implied.begin(), implied.end());
  return options;
}

std::vector<std::string> lacking_at(const SiteGroup& group, const model::Config& config) {
  std::set<std::string> names;
  const auto add = [&](const TimeSeries& series) {
    std::ranges::copy(dataset::lacking_inputs(series, config.features), std::inserter(names, names.end()));
  };
  std::ranges::for_each(group.training.all_sites(), add, &io::Reading::series);
  std::ranges::for_each(group.tests, add, &TestData::series);
  return {names.begin(), names.end()};
}

/// Sites that are replicates must not start from the same weights. Their names set their seeds apart, so the
/// list's order does not matter.
std::uint64_t seed_offset(const std::string& site) {
  constexpr std::size_t kDigits = 5;
  return kMaxSeeds * std::stoul(content_hash(site).substr(0, kDigits), nullptr, 16);
}

}  // namespace

StudyTasks::StudyTasks(const AblateOptions& options)
    : options_(completed(options)),
      plan_(plan_for(options_)),
      data_(options_, plan_),
      folder_(options.folder, {plan_.name, options.config.name, data_.paths(), data_.hash(plan_)},
              options.device) {
  lacking_.resize(data_.groups(plan_.references).size());
  parallel_for(lacking_.size(), [&](std::size_t group) {
    for (const ArmPlan& arm : plan_.arms) {
      lacking_[group].push_back(lacking_at(data_.groups(arm.recipe.config)[group], arm.recipe.config));
    }
  });
  // Seeds come first, so that an arm which cannot train on this data is met at once.
  const std::size_t seeds_per_task = options.trials > 0 ? plan_.seeds : 1;
  for (std::size_t first = 0; first < plan_.seeds; first += seeds_per_task) {
    std::vector<std::size_t> seeds(seeds_per_task);
    std::iota(seeds.begin(), seeds.end(), first);
    for (std::size_t group = 0; group < data_.groups(plan_.references).size(); ++group) {
      for (std::size_t arm = 0; arm < plan_.arms.size(); ++arm) {
        tasks_.push_back({tasks_.size() + 1, arm, group, seeds});
      }
    }
  }
}

bool StudyTasks::use_finished_runs() {
  const train::Provenance own = folder_.provenance();
  for (const train::Provenance& stored : folder_.stored_provenances()) {
    folder_.look_for(stored);
    if (missing().empty()) {
      return true;
    }
  }
  folder_.look_for(own);
  return false;
}

const SiteGroup& StudyTasks::group(const Task& task) const {
  return data_.groups(plan_.arms[task.arm].recipe.config)[task.group];
}

std::string StudyTasks::describe(const Task& task) const {
  return report::printable(fmt::format("'{}' at {}", plan_.arms[task.arm].name, group(task).name()));
}

Recipe StudyTasks::recipe(const Task& task) const {
  Recipe recipe = plan_.arms[task.arm].recipe;
  std::vector<std::string> changes;
  if (!lacking(task).empty()) {
    std::vector<std::string> removed = recipe.config.features.remove;
    removed.insert(removed.end(), lacking(task).begin(), lacking(task).end());
    changes.push_back("features.remove=" + Json(removed).dump());
  }
  if (group(task).split != Split::kLastRows || recipe.training_days > 0) {
    changes.emplace_back("split.test=0");  // The training data holds no test row.
  }
  if (lacking_.size() > 1 && plan_.format != StudyFormat::kFirst) {
    changes.push_back(fmt::format("seed={}", recipe.config.seed + seed_offset(group(task).name())));
  }
  recipe.config = changes.empty() ? recipe.config : with(recipe.config, changes);
  return recipe;
}

TrainingData StudyTasks::training(const Task& task) const {
  const SiteGroup& sites = group(task);
  const std::size_t days = plan_.arms[task.arm].recipe.training_days;
  const bool holds_test_rows = sites.split == Split::kLastRows && plan_.test_share > 0;
  return (days > 0 && holds_test_rows ? sites.training.ending_at(sites.tests[0].span.start) : sites.training)
      .limited_to(days);
}

Tuning StudyTasks::tuning(const Task& task) const {
  return {recipe(task), training(task), folder_, options_.trials, options_.device};
}

std::vector<RunPlan> StudyTasks::runs(const Task& task) const {
  const model::Config tuned = tuning(task).best_config();
  const std::string scoring = fmt::format("{} {}", group(task).test_hash, named_lead());
  std::vector<RunPlan> plans;
  for (const std::size_t seed : task.seeds) {
    const model::Config config = with(tuned, {fmt::format("seed={}", tuned.seed + seed)});
    plans.push_back(
        {config, "runs/" + folder_.record_name(config, training(task), options_.device, scoring)});
  }
  return plans;
}

std::size_t StudyTasks::remaining(const Task& task) const {
  if (const std::size_t trials = tuning(task).remaining()) {
    return trials + task.seeds.size();
  }
  return std::ranges::count_if(runs(task), [&](const RunPlan& run) { return !folder_.has(run.record); });
}

std::vector<Task> StudyTasks::missing(Shard shard) const {
  std::vector<Task> tasks;
  std::ranges::copy_if(tasks_, std::back_inserter(tasks),
                       [&](const Task& task) { return shard.holds(task.number) && remaining(task) > 0; });
  return tasks;
}

void StudyTasks::add_forecasts(RunRecord& record, const model::Model& model, const SiteGroup& sites) const {
  const model::Predictor predictor(model, train::networks_on(options_.device));
  std::vector<std::size_t> leads = plan_.leads;
  std::erase_if(leads, [&](std::size_t lead) { return record.forecasts.contains(lead); });
  record.dropouts.clear();
  for (const TestData& test : sites.tests) {
    for (const std::size_t lead : leads) {
      record.forecasts[lead].emplace_back(test.rows.size(), kMissing);
    }
    model::ForecastSummary summary{.site = test.series.site.name};
    for (const Period period : test.periods) {
      summary.add(model::EveryWindow(predictor, test.series, period, test.schedule)
                      .stream([&](const ForecastBlock& block) {
                        for (const std::size_t lead : leads) {
                          test.put_by_row(block, block.forecasts[0], lead, record.forecasts.at(lead).back());
                        }
                        return [] {};
                      }));
    }
    for (const model::MissingInput& input : summary.missing_inputs) {
      record.dropouts.push_back({summary.site, "", input.name, summary.share_of(input)});
    }
  }
}

RunRecord StudyTasks::load(const RunPlan& run, const Task& task) const {
  RunRecord record = folder_.load(run.record, named_lead());
  if (!std::ranges::all_of(plan_.leads, [&](std::size_t lead) { return record.forecasts.contains(lead); })) {
    const std::filesystem::path file = folder_.path() / (run.record + ".model");
    if (!exists(file)) {
      throw InputError(
          "{}: is needed to score other leads, and has been deleted; delete its .json too, and the study "
          "trains it again",
          file.string());
    }
    add_forecasts(record, model::load_model(file), group(task));
    folder_.save(run.record, run.config, record);
    return folder_.load(run.record);  // The stored forecasts are rounded.
  }
  return record;
}

RunRecord StudyTasks::train(const RunPlan& run, const Task& task) const {
  auto [model, record] =
      train_and_record(run.config, training(task), options_.device, [&](const train::Epoch& epoch) {
        spdlog::debug("{}: epoch {}, validation RMSE {:.2f}", run.record, epoch.number,
                      epoch.validation_rmse);
        return true;
      });
  add_forecasts(record, model, group(task));
  if (const TestData& test = group(task).tests[0]; run.config.network.attention) {
    // A week of windows settles the mean.
    const Period period = test.periods[test.periods.size() / 2];
    record.attention_distance = model::attention_distance(
        model, test.series.slice(0, test.series.grid.rows_before(period.from + 7 * kDay)), period);
  }
  folder_.write(run.record + ".model", model::serialize(model));
  folder_.save(run.record, run.config, record);  // Last, as it marks the run as done.
  return record;
}

void StudyTasks::run(const Task& task, const std::function<void(const std::string&)>& on_training) const {
  try {
    tuning(task).finish([&](const std::string& line) { on_training(describe(task) + ", " + line); });
    std::vector<RunPlan> plans = runs(task);
    std::erase_if(plans, [&](const RunPlan& run) { return folder_.has(run.record); });
    parallel_for(plans.size(), [&](std::size_t index) {
      const RunRecord record = train(plans[index], task);
      on_training(fmt::format("{}, seed {}: trained in {:.1f} s, validation RMSE {:.2f}", describe(task),
                              plans[index].config.seed, record.seconds, record.validation_rmse));
    });
  } catch (const InputError& error) {
    throw InputError("arm {}: {}", describe(task), error.what());
  }
}

}  // namespace heliocast::study
