#include "heliocast/study/tasks.h"

#include <algorithm>
#include <numeric>

#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/model/every_window.h"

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

}  // namespace

StudyTasks::StudyTasks(const AblateOptions& options)
    : options_(completed(options)),
      plan_(plan_for(options_)),
      data_(options_, plan_),
      folder_(options.folder, {plan_.name, options.config.name, data_.paths(), data_.hash(plan_)},
              options.device) {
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

Tuning StudyTasks::tuning(const Task& task) const {
  return {plan_.arms[task.arm].recipe, group(task).training, folder_, options_.trials, options_.device};
}

std::vector<RunPlan> StudyTasks::runs(const Task& task) const {
  const model::Config tuned = tuning(task).best_config();
  const SiteGroup& sites = group(task);
  const std::string scoring = fmt::format("{} {}", sites.test_hash, plan_.lead);
  std::vector<RunPlan> plans;
  for (const std::size_t seed : task.seeds) {
    const model::Config config = with(tuned, {fmt::format("seed={}", tuned.seed + seed)});
    plans.push_back(
        {config, "runs/" + folder_.record_name(config, sites.training, options_.device, scoring)});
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

RunRecord StudyTasks::train(const RunPlan& run, const SiteGroup& sites) const {
  auto [model, record] =
      train_and_record(run.config, sites.training, options_.device, [&](const train::Epoch& epoch) {
        spdlog::debug("{}: epoch {}, validation RMSE {:.2f}", run.record, epoch.number,
                      epoch.validation_rmse);
        return true;
      });
  const model::Predictor predictor(model, train::networks_on(options_.device));
  for (const TestData& test : sites.tests) {
    std::vector<float>& by_row = record.forecasts.emplace_back(test.scored.size, kMissing);
    const model::ForecastSummary summary =
        model::EveryWindow(predictor, test.series, {test.scored.start, test.scored.end()}, test.schedule)
            .stream([&](const ForecastBlock& block) {
              put_by_row(block, block.forecasts[0], plan_.lead, test, by_row);
              return [] {};
            });
    for (const model::MissingInput& input : summary.missing_inputs) {
      record.dropouts.push_back({summary.site, "", input.name, summary.share_of(input)});
    }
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
      const RunRecord record = train(plans[index], group(task));
      on_training(fmt::format("{}, seed {}: trained in {:.1f} s, validation RMSE {:.2f}", describe(task),
                              plans[index].config.seed, record.seconds, record.validation_rmse));
    });
  } catch (const InputError& error) {
    throw InputError("arm {}: {}", describe(task), error.what());
  }
}

void put_by_row(const ForecastBlock& block, const ForecastSet& set, std::size_t lead, const TestData& test,
                std::span<float> by_row) {
  const Grid& rows = test.scored;
  const bool any_lead = test.schedule.daily && test.schedule.day;
  for (std::size_t issue = 0; issue < block.issues.size(); ++issue) {
    const RowRange wanted = test.schedule.leads_of(block.grid.time(block.issues[issue] + 1), rows.step, lead);
    for (std::size_t each = std::max(wanted.first, any_lead ? 1 : lead); each < wanted.end; ++each) {
      if (const Time target = block.grid.time(block.issues[issue] + each);
          Period{rows.start, rows.end()}.contains(target)) {
        by_row[rows.rows_before(target)] = set.values[set.at(issue, each)];
      }
    }
  }
}

}  // namespace heliocast::study
