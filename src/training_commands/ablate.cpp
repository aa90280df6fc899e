#include "heliocast/training_commands/ablate.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <map>

#include <spdlog/spdlog.h>

#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/parallel.h"
#include "heliocast/core/progress.h"
#include "heliocast/study/tasks.h"

namespace heliocast::commands {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds kProbeSpan = 120 * kDay;
constexpr int kProbeEpochs = 2;

/// One training's time on one thread, from two epochs on the start of the data.
double probe_seconds(const model::Config& config, const study::TrainingData& data, train::Device device) {
  std::vector<io::Reading> sites = *data.sites(config.seed);
  double all_rows = 0;
  double probed_rows = 0;
  for (io::Reading& site : sites) {
    const Grid grid = site.series.grid;
    const std::size_t first = grid.rows_before(data.period().from);
    const std::size_t rows = grid.rows_before(data.period().until) - first;
    site.series =
        site.series.slice(static_cast<std::ptrdiff_t>(first), std::min(rows, grid.rows_in(kProbeSpan)));
    all_rows += static_cast<double>(rows);
    probed_rows += static_cast<double>(site.series.grid.size);
  }
  double skipped = 0;
  Clock::time_point last = Clock::now();
  const auto time_epoch = [&](const train::Epoch& epoch) {
    const std::chrono::duration<double> took = Clock::now() - last;
    last = Clock::now();
    skipped += epoch.number == kProbeEpochs ? took.count() * (1 / epoch.progress - kProbeEpochs) : 0;
    return epoch.number < kProbeEpochs;
  };
  const int threads = thread_budget();
  set_thread_budget(1);
  const double spent =
      study::train_and_record(config, {std::move(sites), data.period()}, device, time_epoch).second.seconds;
  set_thread_budget(threads);
  return (spent + skipped) * all_rows / probed_rows;
}

void print_tasks(const study::StudyTasks& tasks) {
  const study::AblateOptions& options = tasks.options();
  report::Table table{
      "Tasks, with the trainings that each still needs and an estimate of their time on one thread",
      {{"task"}, {"arm", false}, {"site", false}, {"seed"}, {"trainings"}, {"seconds"}}};
  std::map<std::pair<std::size_t, std::size_t>, double> probed;
  double total = 0;
  for (const study::Task& task : tasks.all()) {
    if (!options.shard.holds(task.number)) {
      continue;
    }
    const study::ArmPlan& arm = tasks.plan().arms[task.arm];
    const std::size_t trainings = tasks.remaining(task);
    double& each = probed[{task.arm, task.group}];
    if (trainings > 0 && each == 0) {
      each = probe_seconds(tasks.recipe(task).config, tasks.training(task), options.device);
    }
    const double seconds = each * static_cast<double>(trainings);
    total += seconds;
    table.rows.push_back(
        {std::to_string(task.number), arm.name, tasks.group(task).name(),
         task.seeds.size() == 1 ? std::to_string(arm.recipe.config.seed + task.seeds[0]) : "all",
         std::to_string(trainings), report::fixed(seconds, 1)});
  }
  write_output("-",
               fmt::format("{}\n{} of {} tasks are to do. Estimated time: {:.1f} minutes with --threads {}, "
                           "or less if training stops early.\n",
                           report::to_terminal(table), tasks.missing(options.shard).size(), table.rows.size(),
                           total / 60 / thread_budget(), thread_budget()));
}

void note_other_runs(const study::StudyFolder& folder) {
  const auto is_other = [&](const train::Provenance& stored) {
    return stored.code != folder.provenance().code;
  };
  if (std::ranges::any_of(folder.stored_provenances(), is_other)) {
    spdlog::info(
        "{}: its runs from another version of heliocast are kept, but not reused; --collect reports them",
        folder.path().string());
  }
}

void run_tasks(const study::StudyTasks& tasks, const std::vector<study::Task>& missing) {
  std::size_t trainings = 0;
  for (const study::Task& task : missing) {
    trainings += tasks.remaining(task);
  }
  spdlog::info("{}: {} of {} tasks to do", tasks.folder().path().string(), missing.size(),
               tasks.all().size());
  Progress progress("Training", static_cast<double>(trainings));
  parallel_for(missing.size(), [&](std::size_t index) {
    tasks.run(missing[index], [&](const std::string& line) { progress.advance(1, line); });
  });
}

}  // namespace

void ablate(const study::AblateOptions& options) {
  study::StudyTasks tasks(options);
  if (options.dry_run) {
    print_tasks(tasks);
    return;
  }
  if (options.collect && !tasks.missing().empty() && tasks.use_finished_runs()) {
    study::collect_results(tasks);
    return;
  }
  if (!options.collect) {
    tasks.folder().write_manifest(tasks.plan().arms);
    note_other_runs(tasks.folder());
  }
  if (options.slurm && !tasks.missing().empty()) {
    study::submit_to_slurm(tasks);
    return;
  }
  if (!options.collect) {
    run_tasks(tasks, tasks.missing(options.shard));
  }
  const std::vector<study::Task> missing = tasks.missing();
  if (missing.empty()) {
    study::collect_results(tasks);
  } else if (options.collect) {
    throw std::runtime_error(
        fmt::format("{} of {} tasks are missing, such as task {}, {}; run the study again to do them, or "
                    "give the options that it was run with. Runs "
                    "from processors with and without bf16 do not mix, so on a mixed cluster give --set "
                    "network.precision=fp32",
                    missing.size(), tasks.all().size(), missing[0].number, tasks.describe(missing[0])));
  } else {
    spdlog::info("{} tasks are left to other shards; the last to end writes the results", missing.size());
  }
}

}  // namespace heliocast::commands
