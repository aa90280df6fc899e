#include <algorithm>
#include <cmath>

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "heliocast/model/importance.h"
#include "heliocast/report/sources.h"
#include "heliocast/study/tasks.h"

namespace heliocast::study {
namespace {

/// The mean map settles quickly, and a large network takes a minute over years of windows.
constexpr Seconds kAttentionSpan = 60 * kDay;

/// The block with only an arm's first run and the references.
ForecastBlock with_one_arm(ForecastBlock site, const StudyPlan& plan, std::size_t arm) {
  std::swap(site.forecasts[0], site.forecasts[arm * plan.seeds]);
  site.forecasts[0].name = plan.arms[arm].name;
  site.forecasts.erase(site.forecasts.begin() + 1,
                       site.forecasts.begin() + static_cast<std::ptrdiff_t>(plan.arms.size() * plan.seeds));
  return site;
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
                         std::span<const ForecastBlock> sites) {
  const std::vector<Task> ranked = by_rank(tasks, study.overall.arms);
  std::vector<ForecastBlock> charted;
  for (const ForecastBlock& site : sites) {
    charted.push_back(with_one_arm(site, tasks.plan(), ranked[0].arm));
  }
  report::Exhibits exhibits{.sites = charted};
  if (const auto& files = tasks.options().test_files; !files.empty()) {
    exhibits.facts.emplace_back("Test data", report::file_names(files));
  }
  const std::span paths = tasks.data().paths();
  report::add_sources(exhibits, {paths.begin(), paths.end() - std::ssize(tasks.options().test_files)});
  add_attention(exhibits, tasks, ranked);
  return report::study_page(study, exhibits);
}

}  // namespace heliocast::study
