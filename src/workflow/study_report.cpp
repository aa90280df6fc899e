#include <algorithm>
#include <cmath>

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "workflow/report_facts.h"
#include "workflow/study_tasks.h"

namespace heliocast::workflow {
namespace {

/// The mean map settles quickly, and a large network takes a minute over years of windows.
constexpr Seconds kAttentionSpan = 60 * kDay;

/// An arm's first run and the references. Only the study's lead is filled.
Hindcast as_hindcast(const verify::SiteForecasts& site, const verify::Study& study, std::size_t arm) {
  Hindcast hindcast{site.site, site.grid, site.observed, site.zenith, site.clear_sky};
  for (std::size_t row = study.lead; row < site.grid.size; ++row) {
    hindcast.issues.push_back(row - study.lead);
  }
  const auto add = [&](const std::string& name, const std::vector<float>& by_row) {
    ForecastSet set{name, study.lead, std::vector(hindcast.issues.size() * study.lead, kMissing)};
    for (const std::size_t issue : hindcast.issues) {
      set.ghi[set.at(issue, study.lead)] = by_row[issue + study.lead];
    }
    hindcast.forecasts.push_back(std::move(set));
  };
  add(study.overall.arms[arm].name, site.runs[arm][0]);
  for (const auto& [name, by_row] : site.references) {
    add(name, by_row);
  }
  return hindcast;
}

/// Each arm's first task, from the lowest daytime RMSE up.
std::vector<Task> by_rank(const StudyTasks& tasks, const std::vector<verify::Arm>& arms) {
  const std::span firsts = std::span(tasks.all()).first(arms.size());
  std::vector<Task> ranked(firsts.begin(), firsts.end());
  std::ranges::stable_sort(ranked, {},
                           [&](const Task& task) { return std::fmin(arms[task.arm].rmse.mean, INFINITY); });
  return ranked;
}

/// From the first kept model that has attention.
void add_attention(report::Exhibits& exhibits, const StudyTasks& tasks, std::span<const Task> ranked) {
  for (const Task& task : ranked) {
    const RunPlan run = tasks.runs(task)[0];
    const std::filesystem::path file = tasks.folder().path() / (run.record + ".model");
    if (exhibits.attention.empty() && run.config.network.attention && exists(file)) {
      const TestData& test = tasks.group(task).tests[0];
      const Period period{test.scored.start, std::min(test.scored.end(), test.scored.start + kAttentionSpan)};
      try {
        exhibits.attention = model::attention_map(model::load_model(file), test.series, period);
      } catch (const InputError& error) {
        spdlog::warn("no attention map from {}", error.what());  // The verdicts need no model.
      }
      exhibits.attention_of = tasks.plan().arms[task.arm].name;
    }
  }
}

}  // namespace

std::string study_report(const StudyTasks& tasks, const verify::Study& study,
                         std::span<const verify::SiteForecasts> sites) {
  const std::vector<Task> ranked = by_rank(tasks, study.overall.arms);
  std::vector<Hindcast> hindcasts;
  for (const verify::SiteForecasts& site : sites) {
    hindcasts.push_back(as_hindcast(site, study, ranked[0].arm));
  }
  report::Exhibits exhibits{.sites = hindcasts};
  if (const auto& files = tasks.options().test_files; !files.empty()) {
    exhibits.facts.emplace_back("Test data", file_names(files));
  }
  const std::span paths = tasks.data().paths();
  add_sources(exhibits, {paths.begin(), paths.end() - std::ssize(tasks.options().test_files)});
  add_attention(exhibits, tasks, ranked);
  return report::study_page(study, exhibits);
}

}  // namespace heliocast::workflow
