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
  /// The arm's recipe, fitted to the task's sites.
  [[nodiscard]] Recipe recipe(const Task& task) const;
  [[nodiscard]] TrainingData training(const Task& task) const;
  /// The inputs that the task's arm does without, as its sites lack them.
  [[nodiscard]] const std::vector<std::string>& lacking(const Task& task) const {
    return lacking_[task.group][task.arm];
  }

  /// The lead that is part of the records' names.
  [[nodiscard]] std::size_t named_lead() const {
    return plan_.format == StudyFormat::kFirst ? plan_.leads[0] : 1;
  }
  /// A finished run, with every lead that is scored. Those that it lacks are forecast from its model, and
  /// kept.
  [[nodiscard]] RunRecord load(const RunPlan& run, const Task& task) const;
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
  [[nodiscard]] RunRecord train(const RunPlan& run, const Task& task) const;
  void add_forecasts(RunRecord& record, const model::Model& model, const SiteGroup& sites) const;

  AblateOptions options_;
  StudyPlan plan_;
  StudyData data_;
  StudyFolder folder_;
  std::vector<Task> tasks_;
  std::vector<std::vector<std::vector<std::string>>> lacking_;  ///< [group][arm]
};

/// Scores the finished runs, writes the results, tables and report, and prints the verdicts.
void collect_results(const StudyTasks& tasks);

/// Submits the missing tasks as a job array, and a job that collects them.
void submit_to_slurm(const StudyTasks& tasks);

}  // namespace heliocast::study
