#pragma once

#include <functional>

#include "heliocast/study/tuning.h"

namespace heliocast::study {

/// What one process does at a time: a run, or, with tuning, an arm's search and then all its runs.
struct Task {
  std::size_t number = 0;  ///< From 1. It does not depend on what is done.
  std::size_t arm = 0;
  std::size_t group = 0;
  std::vector<std::size_t> seeds;  ///< Counted from the plan's first.
};

struct RunPlan {
  model::Config config;
  std::string record;  ///< The model is beside it, with the ending `.model`.
};

/// A study's plan, data and folder, and the tasks that fill the folder.
class StudyTasks {
 public:
  explicit StudyTasks(const AblateOptions& options);

  /// Switches to the stored runs of the most recent other program version or precision that finished every
  /// task. Returns false, and changes nothing, if there is none.
  bool use_finished_runs();

  [[nodiscard]] const AblateOptions& options() const { return options_; }
  [[nodiscard]] const StudyPlan& plan() const { return plan_; }
  [[nodiscard]] const StudyData& data() const { return data_; }
  [[nodiscard]] const StudyFolder& folder() const { return folder_; }
  [[nodiscard]] const std::vector<Task>& all() const { return tasks_; }

  [[nodiscard]] const SiteGroup& group(const Task& task) const;
  [[nodiscard]] std::string describe(const Task& task) const;
  /// One for each of the task's seeds. Its tuning must be done.
  [[nodiscard]] std::vector<RunPlan> runs(const Task& task) const;
  /// The trainings that the task still needs.
  [[nodiscard]] std::size_t remaining(const Task& task) const;
  [[nodiscard]] std::vector<Task> missing(Shard shard = {}) const;
  /// Runs the task's remaining trainings. `on_training` is called after each, from any thread, with a line
  /// for the log.
  void run(const Task& task, const std::function<void(const std::string&)>& on_training) const;

 private:
  [[nodiscard]] Tuning tuning(const Task& task) const;
  [[nodiscard]] RunRecord train(const RunPlan& run, const SiteGroup& sites) const;

  AblateOptions options_;
  StudyPlan plan_;
  StudyData data_;
  StudyFolder folder_;
  std::vector<Task> tasks_;
};

/// Puts one forecaster's values at `lead` into `by_row`, which has a place for each scored row. With both
/// `--daily` and `--day` a row has only one forecast, and that is taken whatever its lead.
void put_by_row(const ForecastBlock& block, const ForecastSet& set, std::size_t lead, const TestData& test,
                std::span<float> by_row);

/// Scores the finished runs, writes the results, tables and report, and prints the verdicts.
void collect_results(const StudyTasks& tasks);

/// The HTML page.
std::string study_report(const StudyTasks& tasks, const verify::Study& study,
                         std::span<const ForecastBlock> sites);

/// Submits the missing tasks as a job array, and a job that collects them.
void submit_to_slurm(const StudyTasks& tasks);

}  // namespace heliocast::study
