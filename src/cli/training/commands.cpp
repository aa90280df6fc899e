#include "cli/commands.h"

#include <memory>

#include "cli/training/fetch_command.h"
#include "heliocast/training_commands/ablate.h"
#include "heliocast/training_commands/backtest.h"
#include "heliocast/training_commands/train.h"
#include "heliocast/training_commands/tune.h"

namespace heliocast::cli {
namespace {

// The exit code is this plus the signal's number, as shells report it.
constexpr int kEndedBySignal = 128;

void add_device_option(CLI::App& command, train::Device& device) {
  add_gpu_option(command, [&device] { device = train::Device::kCuda; });
}

void add_train(CLI::App& app) {
  const auto options = std::make_shared<commands::TrainCommandOptions>();
  CLI::App& command = add_command(app, kTrain.name, kTrain.description,
                                  "heliocast train 2022.csv 2023.csv -o site.model", [options] {
                                    if (const int signal = commands::train(*options); signal != 0) {
                                      throw CLI::RuntimeError(kEndedBySignal + signal);
                                    }
                                  });
  add_data_options(command, options->data);
  add_weather_options(command, options->data);
  add_config_options(command, options->config);
  add_device_option(command, options->device);
  command.add_option("-o,--output", options->output, "The model file to write")->required();
  command.add_option("--init", options->init,
                     "A model to continue from, with its config, inputs and scalers");
}

void add_folder_option(CLI::App& command, std::filesystem::path& folder) {
  command.add_option("-o,--output", folder, "The folder for runs and results (default: runs/CONFIG-DATA)");
}

void add_runner_options(CLI::App& command, study::AblateOptions& options) {
  command.option_defaults()->group("Running elsewhere");
  auto* shard =
      command
          .add_option_function<std::string>(
              "--shard", [&options](const std::string& text) { options.shard = study::parse_shard(text); },
              "Do only every Nth task, from task I")
          ->type_name("I/N");
  auto* collect = command
                      .add_flag("--collect", options.collect,
                                "Train nothing: write the results, or fail if a task is missing")
                      ->excludes(shard);
  auto* slurm =
      command
          .add_flag("--slurm", options.slurm, "Submit the tasks as a job array, and a job that collects them")
          ->excludes(shard, collect);
  command
      .add_option("--sbatch", options.sbatch_options,
                  "An option for sbatch, such as --sbatch=--time=2:00:00; repeatable")
      ->allow_extra_args(false)
      ->type_name("OPTION")
      ->needs(slurm);
  command.add_flag("--dry-run", options.dry_run, "Only list the tasks, and estimate their time");
}

void add_ablate(CLI::App& app) {
  const auto options = std::make_shared<study::AblateOptions>();
  CLI::App& command = add_command(app, kAblate.name, kAblate.description,
                                  "heliocast ablate 201[0-5].csv --test 202*.csv -c ladder -o ladder",
                                  [options] { commands::ablate(*options); });
  add_data_options(command, options->data);
  add_weather_options(command, options->data);
  add_config_options(command, options->config);
  add_folder_option(command, options->folder);
  add_schedule_options(command, options->data.schedule);
  command.option_defaults()->group("The study");
  auto* files = command.add_option("--test", options->test_files, "Files to score on");
  auto* from = command
                   .add_option_function<std::string>(
                       "--test-from",
                       [options](const std::string& text) {
                         options->test_from = io::parse_time_option(text, "--test-from");
                       },
                       "Train on DATA before this time, and score on the rest")
                   ->type_name("TIME")
                   ->excludes(files);
  command
      .add_option_function<std::string>(
          "--test-on", [options](const std::string& text) { options->test_on = study::parse_test_on(text); },
          "last: the last 15% of DATA; seasons: all seasons; new-sites: sites that are not trained on "
          "(default: last for one site, and seasons for several)")
      ->type_name("ROWS")
      ->excludes(files, from);
  command.add_option("--score-leads", options->score_leads, "The leads to score, such as 1,6,24")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LEADS")
      ->check(CLI::Range(std::size_t{1}, study::kMaxLead))
      ->excludes("--day");
  command
      .add_option("--sweep", options->sweep,
                  "Try several values of a config key, such as features.window=6,12,24")
      ->type_name("KEY=VALUES");
  command
      .add_option("--by", options->grouped_by,
                  "Also give verdicts for each group of sites in this column of --sites")
      ->type_name("COLUMN")
      ->needs("--sites");
  add_forecast_options(command, options->forecasts, "Forecasts from outside, as one more arm; repeatable");
  command.add_option("--seeds", options->seeds, "Runs of each arm (default: the study's)")
      ->check(CLI::Range(std::size_t{1}, study::kMaxSeeds));
  command.add_option("--tune", options->trials, "First tune each arm with this many trials")
      ->check(CLI::Range(std::size_t{0}, study::kMaxTrials));
  add_device_option(command, options->device);
  add_runner_options(command, *options);
}

void add_tune(CLI::App& app) {
  const auto options = std::make_shared<study::TuneOptions>();
  CLI::App& command = add_command(
      app, kTune.name, kTune.description,
      "heliocast tune 2023.csv -o tuned && heliocast train 2023.csv -c tuned/config.json -o site.model",
      [options] { commands::tune(*options); });
  add_data_options(command, options->data);
  add_weather_options(command, options->data);
  add_config_options(command, options->config);
  add_folder_option(command, options->folder);
  command.add_option("--trials", options->trials, "Settings to try (default: 30)")
      ->check(CLI::Range(std::size_t{1}, study::kMaxTrials));
  add_device_option(command, options->device);
}

void add_backtest(CLI::App& app) {
  const auto options = std::make_shared<commands::BacktestOptions>();
  CLI::App& command = add_command(app, kBacktest.name, kBacktest.description,
                                  "heliocast backtest site.csv --weather runs.csv -c day-ahead --from "
                                  "2025-01-01 --every 1month -o backtest",
                                  [options] {
                                    if (!commands::backtest(*options)) {
                                      throw CLI::RuntimeError(1);
                                    }
                                  });
  add_data_options(command, options->data);
  add_weather_options(command, options->data);
  add_schedule_options(command, options->data.schedule);
  command.get_option("--from")->description("The first forecast, in UTC. The rows before it are trained on");
  add_config_options(command, options->config);
  command.add_option("--every", options->every, "The time between trainings, such as 14d or 3months")
      ->capture_default_str();
  command
      .add_option("-o,--output", options->folder, "The folder for the models, the forecasts and the scores")
      ->required();
  add_score_options(command, options->scores);
  add_device_option(command, options->device);
}

}  // namespace

void add_training_commands(CLI::App& app) {
  add_train(app);
  add_ablate(app);
  add_tune(app);
  add_backtest(app);
  add_fetch(app);
}

model::NetworkLoader gpu_networks() { return train::networks_on(train::Device::kCuda); }

}  // namespace heliocast::cli
