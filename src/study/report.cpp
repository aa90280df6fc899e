#include <algorithm>
#include <cmath>

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "heliocast/model/importance.h"
#include "heliocast/report/sources.h"
#include "study/results.h"

namespace heliocast::study {
namespace {

/// The mean map settles quickly, and a large network takes a minute over years of windows.
constexpr Seconds kAttentionSpan = 60 * kDay;

/// Each arm's first task, from the lowest daytime RMSE up.
std::vector<Task> by_rank(const StudyTasks& tasks, const std::vector<verify::Arm>& arms) {
  const std::span firsts = std::span(tasks.all()).first(tasks.plan().arms.size());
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
      const Period period{test.span.start, std::min(test.span.end(), test.span.start + kAttentionSpan)};
      try {
        exhibits.attention =
            model::attention_map(model::load_model(file),
                                 test.series.slice(0, test.series.grid.rows_before(period.until)), period);
      } catch (const InputError& error) {
        spdlog::warn("no attention map from {}", error.what());  // The verdicts need no model.
      }
      exhibits.attention_of = tasks.plan().arms[task.arm].name;
    }
  }
}

}  // namespace

report::Exhibits exhibits_of(const StudyTasks& tasks, const Results& results) {
  report::Exhibits exhibits{.sites = results.charted};
  if (const auto& files = tasks.options().test_files; !files.empty()) {
    exhibits.facts.emplace_back("Test data", report::file_names(files));
  }
  const std::span paths = tasks.data().paths();
  report::add_sources(exhibits, {paths.begin(), paths.end() - std::ssize(tasks.options().test_files)});
  add_attention(exhibits, tasks, by_rank(tasks, results.study.leads[0].overall.arms));
  return exhibits;
}

}  // namespace heliocast::study
