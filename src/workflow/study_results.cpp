#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/version.h"
#include "heliocast/report/summary.h"
#include "workflow/json_list.h"
#include "workflow/study_tasks.h"

namespace heliocast::workflow {
namespace {

using verify::Findings;
using verify::Rows;

/// A run as the folder has it.
struct StoredRun {
  RunPlan plan;
  Record record;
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
      verify::Run run{.seed = first[seed].plan.config.seed, .curve = first[seed].record.curve};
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

/// The observations and reference forecasts of a site's test rows.
verify::SiteForecasts with_references(const model::Model& references, const TestData& test,
                                      std::size_t lead) {
  const Grid& rows = test.scored;
  const Hindcast hindcast =
      model::hindcast(references, test.series, {rows.start, rows.end()}, forecast::Device::kCpu);
  const auto scored = [&](const std::vector<float>& by_row) {
    const std::span part = std::span(by_row).subspan(hindcast.grid.rows_before(rows.start), rows.size);
    return std::vector(part.begin(), part.end());
  };
  verify::SiteForecasts site{hindcast.site, rows, scored(hindcast.observed), scored(hindcast.zenith),
                             scored(hindcast.clear_sky)};
  for (const ForecastSet& set : std::span(hindcast.forecasts).subspan(1)) {
    site.references.emplace_back(set.name, forecast_by_row(hindcast, set, lead, rows));
  }
  return site;
}

/// Moves the forecasts of the group's site `index` out of `runs`.
void take_forecasts(verify::SiteForecasts& site, GroupRuns& runs, std::size_t index) {
  for (std::vector<StoredRun>& arm : runs) {
    site.runs.emplace_back();
    for (auto& [plan, record] : arm) {
      if (index >= record.forecasts.size() || record.forecasts[index].size() != site.grid.size) {
        throw InputError("{}.json: has the wrong number of forecasts; delete it, and run the study again",
                         plan.record);
      }
      site.runs.back().push_back(std::move(record.forecasts[index]));
    }
  }
}

void note_versions(verify::Study& study, std::span<const GroupRuns> groups) {
  std::set<std::string> versions;
  for (const StoredRun& run : groups | std::views::join | std::views::join) {
    versions.insert(run.record.version);
  }
  if (versions.size() > 1) {
    study.notes.push_back(
        fmt::format("The runs come from different versions of heliocast: {}.", fmt::join(versions, ", ")));
  }
}

/// Fills `sites` too.
verify::Study score_study(const StudyTasks& tasks, std::vector<verify::SiteForecasts>& sites) {
  const StudyPlan& plan = tasks.plan();
  std::vector<GroupRuns> runs = load_runs(tasks);
  verify::Study study{plan.name, plan.lead, plan.references.step, tasks.options().trials};
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const SiteGroup& group = tasks.data().groups(plan.references)[index];
    const model::Model references =
        model::train(plan.references, group.training.sites, {group.training.period}).model;
    for (std::size_t site = 0; site < group.tests.size(); ++site) {
      sites.push_back(with_references(references, group.tests[site], plan.lead));
      take_forecasts(sites.back(), runs[index], site);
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
  note_versions(study, runs);
  return study;
}

Json arm_json(const verify::Arm& arm) {
  Json runs = Json::array();
  for (const verify::Run& run : arm.runs) {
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

Json reference_json(const verify::Reference& r) {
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
          {"comparisons", json_list(findings.comparisons, comparison_json)},
          {"comparisons_all", json_list(findings.comparisons_all, comparison_json)}};
}

Json study_json(const verify::Study& study) {
  Json json{{"study", study.name},
            {"version", version()},
            {"step", format_duration(study.step)},
            {"lead", study.lead},
            {"tuning_trials", study.tuning_trials}};
  json.update(findings_json(study.overall));
  json["sites"] = json_list(study.sites, findings_json);
  json["notes"] = study.notes;
  return json;
}

/// Writes the table files, and gives the terminal's text.
std::string publish(const StudyFolder& folder, const Findings& findings, const std::string& prefix) {
  std::string text;
  for (const auto& [name, table] : {std::pair{"arms", report::arm_table(findings)},
                                    {"comparisons-all-hours", report::comparison_table(findings, Rows::kAll)},
                                    {"comparisons", report::comparison_table(findings, Rows::kDay)}}) {
    folder.write_table(prefix + name, table);
    text += table.rows.empty() ? "" : report::to_terminal(table) + '\n';
  }
  return text;
}

}  // namespace

void collect_results(const StudyTasks& tasks) {
  const StudyFolder& folder = tasks.folder();
  std::vector<verify::SiteForecasts> sites;
  const verify::Study study = score_study(tasks, sites);
  folder.write("results.json", json_text(study_json(study)));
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
  text += fmt::format("Forecasting {} ahead, on {} days from {:.10}{}:\n",
                      format_duration(study.step * study.lead), study.overall.days,
                      format_time(study.overall.period.from),
                      study.sites.empty() ? "" : ", with the sites pooled");
  for (const std::string& sentence : report::answers(study.overall)) {
    text += sentence + '\n';
  }
  write_output("-", text);
}

}  // namespace heliocast::workflow
