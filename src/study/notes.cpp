// What a reader of a study's results must know.

#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "heliocast/core/version.h"
#include "heliocast/model/predictor.h"
#include "heliocast/model/site_references.h"
#include "study/results.h"
#include "study/split.h"

namespace heliocast::study {
namespace {

void note_provenance(verify::Study& study, const StudyTasks& tasks, std::span<const GroupRuns> groups) {
  std::set<std::string> versions;
  for (const StoredRun& run : groups | std::views::join | std::views::join) {
    versions.insert(run.record.version);
  }
  if (!tasks.folder().is_of_this_program() || versions != std::set{std::string(version())}) {
    const train::Provenance& made = tasks.folder().provenance();
    study.notes.push_back(fmt::format(
        "These runs were made by heliocast {}{}, and this is {}. Without --collect, the study trains them "
        "again.",
        fmt::join(versions, " and "),
        made.code.empty() ? "" : fmt::format(" ({})", made.tag(tasks.plan().arms[0].recipe.config)),
        train::Provenance::current(tasks.options().device).tag(tasks.plan().arms[0].recipe.config)));
  }
}

/// Which inputs drop out does not depend on the seed, so each arm's first run stands for all.
report::ScoreFacts gather_facts(const StudyTasks& tasks, std::span<const GroupRuns> groups) {
  const StudyPlan& plan = tasks.plan();
  report::ScoreFacts facts;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const TestData& test : tasks.data().groups(plan.references)[group].tests) {
      if (plan.format != StudyFormat::kFirst) {
        const TimeSeries& series = test.joined ? *test.joined : test.series;
        const Period scored{test.span.start, test.span.end()};
        facts.add_references(series, scored, model::reference_period(series, scored));
      }
    }
    for (std::size_t arm = 0; arm < plan.arms.size(); ++arm) {
      const auto& [name, recipe] = plan.arms[arm];
      for (const TestData& test : tasks.data().groups(recipe.config)[group].tests) {
        for (const std::string& column : model::columns_read_ahead(recipe.config, test.series)) {
          facts.add_read_ahead(name, column);
        }
      }
      for (const report::ScoreFacts::DroppedInput& dropout : groups[group][arm][0].record.dropouts) {
        facts.dropouts.emplace_back(dropout).model = name;
      }
    }
  }
  return facts;
}

/// Says how the rows were divided, unless every site was tested on its last rows as was asked.
void note_splits(verify::Study& study, const StudyTasks& tasks) {
  const std::vector<SiteGroup>& groups = tasks.data().groups(tasks.plan().references);
  std::map<Split, std::size_t> sites;
  std::size_t all = 0;
  for (const SiteGroup& group : groups) {
    sites[group.split] += group.tests.size();
    all += group.tests.size();
  }
  if (const std::size_t pooled = groups[0].training.all_sites().size();
      groups[0].split == Split::kLastRows && pooled > all) {
    study.notes.push_back(
        fmt::format("{} of the {} sites end before the test rows start, so they are only trained on.",
                    pooled - all, pooled));
  }
  const bool wants_seasons = tasks.plan().test_on ? tasks.plan().test_on == TestOn::kSeasons
                                                  : all > 1 && tasks.plan().format != StudyFormat::kFirst;
  for (const auto& [split, count] : sites) {
    const std::string where = all == 1       ? "The test rows are"
                              : count == all ? "At every site, the test rows are"
                                             : fmt::format("At {} of the sites, the test rows are", count);
    if (split == Split::kLastYear) {
      study.notes.push_back(where + " the last year.");
    } else if (split == Split::kDaysOfEachMonth) {
      study.notes.push_back(where +
                            " days 11 to 16 of each month. The models also learned from later days, so the "
                            "scores compare the arms and are no backtest.");
    } else if (split == Split::kNewSites) {
      study.notes.push_back(
          fmt::format("No site that is scored was trained on. The models drew on {} others.",
                      groups[0].training.all_sites().size()));
    } else if (wants_seasons) {
      study.notes.push_back(where +
                            " only the last ones, as a record of under 300 days cannot cover the seasons.");
    }
  }
}

void note_lacking_inputs(verify::Study& study, const StudyTasks& tasks) {
  std::map<std::string, std::set<std::size_t>> groups_without;
  for (const Task& task : tasks.all()) {
    for (const std::string& input : tasks.lacking(task)) {
      groups_without[input].insert(task.group);
    }
  }
  const bool several = tasks.data().groups(tasks.plan().references).size() > 1;
  std::vector<std::string> inputs;
  inputs.reserve(groups_without.size());
  for (const auto& [input, groups] : groups_without) {
    inputs.push_back(several ? fmt::format("{} (at {} of the sites)", input, groups.size()) : input);
  }
  if (!inputs.empty()) {
    study.notes.push_back(fmt::format("The data lacks these inputs, so the arms do without them: {}.",
                                      fmt::join(inputs, ", ")));
  }
}

void note_few_days(verify::Study& study, const StudyTasks& tasks) {
  std::set<std::size_t> limits;
  std::ranges::transform(tasks.plan().arms, std::inserter(limits, limits.end()),
                         [](const ArmPlan& arm) { return arm.recipe.training_days; });
  std::size_t fewest = SIZE_MAX;
  for (const SiteGroup& group : tasks.data().groups(tasks.plan().references)) {
    const Time end = group.split == Split::kLastRows && tasks.plan().test_share > 0
                         ? group.tests[0].span.start
                         : group.training.period().until;
    std::size_t days = 0;
    for (const io::Reading& site : group.training.all_sites()) {
      days += days_with_readings(site.series, {group.training.period().from, end}).size();
    }
    fewest = std::min(fewest, days);
  }
  if (const auto limit = limits.upper_bound(fewest); limit != limits.end()) {
    study.notes.push_back(
        fmt::format("An arm asks for {} training days, but there are as few as {}.", *limit, fewest));
  }
}

}  // namespace

void add_notes(Results& results, const StudyTasks& tasks, std::span<const GroupRuns> groups) {
  verify::Study& study = results.study;
  if (const std::string chosen = tasks.options().data.schedule.describe(); !chosen.empty()) {
    study.notes.push_back(fmt::format("Only the forecasts that are {} are scored, at leads up to {}.", chosen,
                                      tasks.plan().leads.back()));
  }
  note_provenance(study, tasks, groups);
  note_splits(study, tasks);
  note_lacking_inputs(study, tasks);
  note_few_days(study, tasks);
  results.facts = gather_facts(tasks, groups);
  for (const auto& sentences : {tasks.data().notes(), results.facts.warnings(), results.facts.notes()}) {
    study.notes.insert(study.notes.end(), sentences.begin(), sentences.end());
  }
}

}  // namespace heliocast::study
