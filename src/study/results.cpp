#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/json_list.h"
#include "heliocast/core/output.h"
#include "heliocast/core/version.h"
#include "heliocast/dataset/run_index.h"
#include "heliocast/model/predictor.h"
#include "heliocast/model/site_references.h"
#include "heliocast/physics/sun.h"
#include "heliocast/report/summary.h"
#include "heliocast/study/tasks.h"

namespace heliocast::study {
namespace {

using verify::Findings;
using verify::ScoredHours;

/// A run as the folder has it.
struct StoredRun {
  RunPlan plan;
  RunRecord record;
};

/// The runs of one group of sites: [arm][seed].
using GroupRuns = std::vector<std::vector<StoredRun>>;

std::vector<GroupRuns> load_runs(const StudyTasks& tasks) {
  std::vector<GroupRuns> groups(tasks.data().groups(tasks.plan().references).size(),
                                GroupRuns(tasks.plan().arms.size()));
  for (const Task& task : tasks.all()) {
    for (const RunPlan& run : tasks.runs(task)) {
      groups[task.group][task.arm].push_back({run, tasks.folder().load(run.record)});
    }
  }
  return groups;
}

/// The arms without their scores. A run's time is the sum over the groups.
std::vector<verify::Arm> describe_arms(const StudyPlan& plan, std::span<const GroupRuns> groups) {
  std::vector<verify::Arm> arms;
  for (std::size_t index = 0; index < plan.arms.size(); ++index) {
    const std::vector<StoredRun>& first = groups[0][index];
    verify::Arm arm{.name = plan.arms[index].name, .parameters = first[0].record.parameters};
    for (std::size_t seed = 0; seed < plan.seeds; ++seed) {
      verify::SeedRun run{.seed = first[seed].plan.config.seed, .curve = first[seed].record.curve};
      for (const GroupRuns& group : groups) {
        run.seconds += group[index][seed].record.seconds;
        run.models.push_back(group[index][seed].plan.record + ".model");
      }
      arm.seconds += run.seconds / static_cast<double>(plan.seeds);
      arm.runs.push_back(std::move(run));
    }
    arms.push_back(std::move(arm));
  }
  return arms;
}

/// The references' names: the usual ones, and then the raw run of each weather model that any site has.
std::vector<std::string> reference_names(const StudyTasks& tasks) {
  std::set<std::string> raw_runs;
  for (const SiteGroup& group : tasks.data().groups(tasks.plan().references)) {
    for (const TestData& test : group.tests) {
      for (const auto& runs : test.series.weather | std::views::filter(&WeatherRuns::has_ghi)) {
        raw_runs.insert(dataset::raw_run(*runs, test.scored, {}, 0).name);
      }
    }
  }
  std::vector<std::string> names(model::kReferenceNames.begin(), model::kReferenceNames.end());
  names.insert(names.end(), raw_runs.begin(), raw_runs.end());
  return names;
}

/// A reference's forecasts. A study scores everything on the same rows, so CLIPER fills a raw run's gaps.
ForecastSet without_gaps(const ForecastBlock& block, const std::string& name) {
  ForecastSet set = *std::ranges::find(block.forecasts, verify::kSkillReference, &ForecastSet::name);
  if (const auto own = std::ranges::find(block.forecasts, name, &ForecastSet::name);
      own != block.forecasts.end()) {
    std::ranges::transform(own->values, set.values, set.values.begin(),
                           [](float value, float cliper) { return std::isnan(value) ? cliper : value; });
  }
  return set;
}

/// For each site, the references' forecasts and then the clear sky. The folder keeps them, so that runs from
/// an earlier version are collected with the references that they had.
RunRecord references_of(const StudyTasks& tasks, const SiteGroup& group, const std::string& name) {
  const StudyPlan& plan = tasks.plan();
  if (tasks.folder().is_of_this_program() || !tasks.folder().has(name)) {
    RunRecord record{.version = std::string(version())};
    for (const TestData& test : group.tests) {
      const TimeSeries& series = test.joined ? *test.joined : test.series;
      const Grid& rows = test.scored;
      ForecastBlock block{series.site, {series.grid.start, series.grid.step, series.grid.size + plan.lead}};
      for (std::size_t row = std::max(series.grid.rows_before(rows.start), plan.lead) - plan.lead;
           row < series.grid.rows_before(rows.end()); ++row) {
        if (test.schedule.has_issue(series.grid.time(row + 1), rows.step)) {
          block.issues.push_back(row);
        }
      }
      model::SiteReferences(series, {rows.start, rows.end()}, plan.lead, {}).add_to(block);
      for (const std::string& reference : reference_names(tasks)) {
        put_by_row(block, without_gaps(block, reference), plan.lead, test,
                   record.forecasts.emplace_back(rows.size, kMissing));
      }
      const std::span sky = std::span(block.clear_sky).subspan(block.grid.rows_before(rows.start), rows.size);
      record.forecasts.emplace_back(sky.begin(), sky.end());
    }
    tasks.folder().save(name, plan.references, record);
  }
  return tasks.folder().load(name);
}

/// Moves a record's next list of forecasts out of it.
std::vector<float> take_next(RunRecord& record, const std::string& name, const Grid& rows) {
  if (record.forecasts.empty() || record.forecasts[0].size() != rows.size) {
    throw InputError("{}.json: has the wrong number of forecasts; delete it, and run the study again", name);
  }
  std::vector<float> values = std::move(record.forecasts[0]);
  record.forecasts.erase(record.forecasts.begin());
  return values;
}

/// The group's sites, with the forecasts moved out of `runs`.
std::vector<ForecastBlock> gather(const StudyTasks& tasks, const SiteGroup& group, GroupRuns& runs) {
  const std::string name = "references/" + tasks.folder().record_name(tasks.plan().references, group.training,
                                                                      train::Device::kCpu, group.test_hash);
  RunRecord references = references_of(tasks, group, name);
  std::vector<ForecastBlock> sites;
  for (const auto& [series, rows, joined, schedule] : group.tests) {
    // The grid starts early enough to hold the issue of the first scored row.
    const std::size_t lead = tasks.plan().lead;
    ForecastBlock site{series.site,
                       {rows.start - lead * rows.step, rows.step, rows.size + lead},
                       std::vector<float>(lead, kMissing)};
    site.zenith = physics::sun_geometry(site.site, site.grid).zenith;
    for (std::size_t row = 0; row < rows.size; ++row) {
      site.issues.push_back(row);
      site.observed.push_back(series.observed().truth(series.grid.rows_before(rows.time(row))));
    }
    const auto add = [&](std::string_view set, std::vector<float> values) {
      site.forecasts.push_back(
          {.name = std::string(set), .leads = 1, .values = std::move(values), .first_lead = lead});
    };
    for (std::size_t arm = 0; arm < runs.size(); ++arm) {
      for (auto& [plan, record] : runs[arm]) {
        add("arm " + tasks.plan().arms[arm].name, take_next(record, plan.record, rows));
      }
    }
    for (const std::string& reference : reference_names(tasks)) {
      add(reference, take_next(references, name, rows));
    }
    site.clear_sky = take_next(references, name, rows);
    site.clear_sky.insert(site.clear_sky.begin(), lead, 0);
    sites.push_back(std::move(site));
  }
  return sites;
}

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

/// Arms whose configs differ may still be one model, as when the data lacks the features that set them apart.
void note_equal_arms(verify::Study& study, const StudyPlan& plan, std::span<const ForecastBlock> sites) {
  const auto same = [](float one, float other) {
    return one == other || (std::isnan(one) && std::isnan(other));
  };
  for (const verify::ArmPair& pair : plan.pairs) {
    if (std::ranges::all_of(sites, [&](const ForecastBlock& site) {
          return std::ranges::equal(site.forecasts[pair.a * plan.seeds].values,
                                    site.forecasts[pair.b * plan.seeds].values, same);
        })) {
      study.notes.push_back(fmt::format(
          R"("{}" and "{}" gave the same forecasts, so their comparison tests nothing on this data.)",
          plan.arms[pair.a].name, plan.arms[pair.b].name));
    }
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
        const Period scored{test.scored.start, test.scored.end()};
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

/// Fills `sites` and `facts` too.
verify::Study score_study(const StudyTasks& tasks, std::vector<ForecastBlock>& sites,
                          report::ScoreFacts& facts) {
  const StudyPlan& plan = tasks.plan();
  std::vector<GroupRuns> runs = load_runs(tasks);
  verify::Study study{plan.name, plan.lead, plan.references.step, tasks.options().trials};
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const SiteGroup& group = tasks.data().groups(plan.references)[index];
    for (ForecastBlock& site : gather(tasks, group, runs[index])) {
      sites.push_back(std::move(site));
      study.sites.push_back(verify::find(std::span(sites).last(1),
                                         describe_arms(plan, std::span(runs).subspan(index, 1)), plan.pairs));
      if (study.sites.back().n_all == 0) {
        throw InputError(
            "{}: no test row has both an observation and every arm's forecast; give more test data",
            sites.back().site.name);
      }
    }
  }
  if (sites.size() == 1) {
    study.overall = std::exchange(study.sites, {})[0];
  } else {
    study.overall = verify::find(sites, describe_arms(plan, runs), plan.pairs);
  }
  if (const std::string chosen = tasks.options().data.schedule.describe(); !chosen.empty()) {
    study.notes.push_back(
        fmt::format("Only the forecasts that are {} are scored, at leads up to {}.", chosen, plan.lead));
  }
  if (reference_names(tasks).size() > model::kReferenceNames.size()) {
    study.notes.emplace_back("Where a weather model has no run, its raw reference takes CLIPER's forecast.");
  }
  note_provenance(study, tasks, runs);
  note_equal_arms(study, plan, sites);
  facts = gather_facts(tasks, runs);
  std::ranges::move(facts.warnings(), std::back_inserter(study.notes));
  std::ranges::move(facts.notes(), std::back_inserter(study.notes));
  return study;
}

Json arm_json(const verify::Arm& arm) {
  Json runs = Json::array();
  for (const verify::SeedRun& run : arm.runs) {
    runs.push_back({{"seed", run.seed},
                    {"rmse", run.rmse},
                    {"rmse_all", run.rmse_all},
                    {"seconds", run.seconds},
                    {"models", run.models}});
  }
  return {{"name", arm.name},
          {"parameters", arm.parameters},
          {"rmse", arm.rmse.mean},
          {"rmse_sd", arm.rmse.deviation},
          {"rmse_all", arm.rmse_all.mean},
          {"rmse_all_sd", arm.rmse_all.deviation},
          {"skill", arm.skill},
          {"runs", runs}};
}

Json comparison_json(const verify::Comparison& c) {
  return {{"a", c.a},
          {"b", c.b},
          {"difference", c.difference},
          {"low", c.low},
          {"high", c.high},
          {"p_value", c.p_value},
          {"verdict", verdict_name(c.verdict)},
          {"detectable", c.detectable},
          {"seed_error", c.seed_error},
          {"day_error", c.day_error}};
}

Json daytime_json(const verify::Comparison& c) {
  Json json = comparison_json(c);
  json["answer"] = report::answer(c);
  return json;
}

Json reference_json(const verify::ReferenceScore& r) {
  return {{"name", r.name}, {"rmse", r.rmse}, {"rmse_all", r.rmse_all}, {"skill", r.skill}};
}

Json findings_json(const Findings& findings) {
  return {{"site", findings.site},
          {"from", format_time(findings.period.from)},
          {"until", format_time(findings.period.until)},
          {"days", findings.days},
          {"n", findings.n},
          {"n_all", findings.n_all},
          {"arms", json_list(findings.arms, arm_json)},
          {"references", json_list(findings.references, reference_json)},
          {"comparisons", json_list(findings.comparisons, daytime_json)},
          {"comparisons_all", json_list(findings.comparisons_all, comparison_json)}};
}

Json study_json(const verify::Study& study, const report::ScoreFacts& facts) {
  Json json{{"study", study.name},
            {"version", version()},
            {"step", format_duration(study.step)},
            {"lead", study.lead},
            {"tuning_trials", study.tuning_trials}};
  json.update(findings_json(study.overall));
  json["sites"] = json_list(study.sites, findings_json);
  facts.add_to(json);
  json["notes"] = study.notes;
  return json;
}

/// Writes the table files, and gives the terminal's text.
std::string publish(const StudyFolder& folder, const Findings& findings, const std::string& prefix) {
  std::string text;
  for (const auto& [name, table] :
       {std::pair{"arms", report::arm_table(findings)},
        {"comparisons-all-hours", report::comparison_table(findings, ScoredHours::kAll)},
        {"comparisons", report::comparison_table(findings, ScoredHours::kDay)}}) {
    folder.write_table(prefix + name, table);
    text += table.rows.empty() ? "" : report::to_terminal(table) + '\n';
  }
  return text;
}

}  // namespace

void collect_results(const StudyTasks& tasks) {
  const StudyFolder& folder = tasks.folder();
  std::vector<ForecastBlock> sites;
  report::ScoreFacts facts;
  const verify::Study study = score_study(tasks, sites, facts);
  folder.write("results.json", json_text(study_json(study, facts)));
  std::string text;
  for (const Findings& site : study.sites) {
    text += publish(folder, site, "sites/" + file_name_for(site.site) + '/');
  }
  text += publish(folder, study.overall, "");
  folder.write("report.html", study_report(tasks, study, sites));
  spdlog::info("{}: wrote results.json, report.html and tables/", folder.path().string());
  for (const std::string& note : study.notes) {
    text += report::printable(note) + '\n';
  }
  text += fmt::format(
      "Forecasting {}{} ahead, on {} days from {:.10}{}:\n",
      tasks.options().data.schedule.daily && tasks.options().data.schedule.day ? "up to " : "",
      format_duration(study.step * study.lead), study.overall.days, format_time(study.overall.period.from),
      study.sites.empty() ? "" : ", with the sites pooled");
  for (const std::string& sentence : report::answers(study.overall)) {
    text += sentence + '\n';
  }
  write_output("-", text);
}

}  // namespace heliocast::study
