#include <memory>

#include "cli/commands.h"
#include "heliocast/workflow/scoring.h"
#include "heliocast/workflow/studies.h"

namespace heliocast::cli {
namespace {

void fail_unless(bool passed) {
  if (!passed) {
    throw CLI::RuntimeError(1);
  }
}

void add_score_options(CLI::App& command, workflow::ScoreOptions& options) {
  auto* format =
      command
          .add_option("--format", options.format,
                      "How to write the scores (default: by the ending of -o, or text)")
          ->transform(CLI::IsMember({"text", "json", "csv", "markdown", "latex"}, CLI::ignore_case));
  command.add_flag_callback(
             "--json", [&options] { options.format = "json"; }, "Short for --format json")
      ->excludes(format);
  command.add_option("-o,--output", options.output, "A file for the scores (default: standard output)");
  command.add_option("--report", options.report, "Also write an HTML report with charts to this file");
  command
      .add_option_function<std::string>(
          "--fail-under",
          [&options](const std::string& text) { options.least_skill = workflow::parse_least_skill(text); },
          "Exit with 1 if the daytime skill over CLIPER is lower, such as skill=0.05 or skill=5%")
      ->type_name("skill=X");
}

void add_evaluate(CLI::App& app) {
  const auto options = std::make_shared<workflow::EvaluateOptions>();
  CLI::App& command =
      add_command(app, "evaluate", "Scores a model on observations, beside reference forecasts",
                  "heliocast evaluate site.model 2024.csv --report 2024.html",
                  [options] { fail_unless(workflow::evaluate(*options)); });
  command.add_option("MODEL", options->model, "A file from train or ablate")->required();
  add_data_options(command, options->data);
  add_score_options(command, options->scores);
  command
      .add_option("--beats", options->rival,
                  "Exit with 1 unless MODEL has a lower daytime RMSE than this model, on the same rows")
      ->type_name("OTHER");
  add_device_option(command, options->device);
}

void add_verify(CLI::App& app) {
  const auto options = std::make_shared<workflow::VerifyOptions>();
  CLI::App& command =
      add_command(app, "verify", "Scores forecasts from anywhere, ours or a vendor's",
                  "heliocast verify 2023.csv 2024.csv --forecast archive/*.csv --fail-under skill=5%",
                  [options] { fail_unless(workflow::verify_forecasts(*options)); });
  add_data_options(command, options->data);
  command.get_option("--step")->description(
      "The length of the scored intervals (default: the forecasts' own)");
  command.add_option("--forecast", options->forecast_files, "Files of forecasts")->required();
  add_zone_option(command, "--forecast-tz", options->stated.zone,
                  "As --tz, for those files (default: DATA's)");
  command.add_option_function<std::string>(
      "--forecast-label",
      [options](const std::string& text) { options->stated.label = data::parse_label(text); },
      "As --label, for those files (default: DATA's)");
  add_quantity_option(command, "--forecast-unit", "UNIT", options->stated.units,
                      "Their unit, such as ghi=kW/m2");
  add_quantity_option(
      command, "--forecast-column", "HEADER", options->stated.headers,
      "Which of their columns holds ghi, time, issue_time, lead, site, or a quantile such as p10");
  add_score_options(command, options->scores);
}

void add_folder_option(CLI::App& command, std::filesystem::path& folder) {
  command.add_option("-o,--output", folder, "The folder for runs and results (default: runs/CONFIG-DATA)");
}

void add_runner_options(CLI::App& command, workflow::AblateOptions& options) {
  command.option_defaults()->group("Running elsewhere");
  auto* shard =
      command
          .add_option_function<std::string>(
              "--shard", [&options](const std::string& text) { options.shard = workflow::parse_shard(text); },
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
  const auto options = std::make_shared<workflow::AblateOptions>();
  CLI::App& command =
      add_command(app, "ablate", "Trains variants of a model with several seeds, and says which differ",
                  "heliocast ablate 201[0-5].csv --test 202*.csv -c ladder -o ladder",
                  [options] { workflow::ablate(*options); });
  add_data_options(command, options->data);
  add_config_options(command, options->config);
  add_folder_option(command, options->folder);
  auto* files =
      command.add_option("--test", options->test_files, "Files to score on (default: the last 15% of DATA)");
  command
      .add_option_function<std::string>(
          "--test-from",
          [options](const std::string& text) {
            options->test_from = data::parse_time_option(text, "--test-from");
          },
          "Train on DATA before this time, and score on the rest")
      ->type_name("TIME")
      ->excludes(files);
  command.add_option("--seeds", options->seeds, "Runs of each arm (default: the study's)")
      ->check(CLI::Range(std::size_t{1}, workflow::kMaxSeeds));
  command.add_option("--tune", options->trials, "First tune each arm with this many trials")
      ->check(CLI::Range(std::size_t{0}, workflow::kMaxTrials));
  add_device_option(command, options->device);
  add_runner_options(command, *options);
}

void add_tune(CLI::App& app) {
  const auto options = std::make_shared<workflow::TuneOptions>();
  CLI::App& command = add_command(
      app, "tune", "Searches for a model's best settings, by Bayesian optimisation",
      "heliocast tune 2023.csv -o tuned && heliocast train 2023.csv -c tuned/config.json -o site.model",
      [options] { workflow::tune(*options); });
  add_data_options(command, options->data);
  add_config_options(command, options->config);
  add_folder_option(command, options->folder);
  command.add_option("--trials", options->trials, "Settings to try (default: 30)")
      ->check(CLI::Range(std::size_t{1}, workflow::kMaxTrials));
  add_device_option(command, options->device);
}

}  // namespace

void add_study_commands(CLI::App& app) {
  add_evaluate(app);
  add_verify(app);
  add_ablate(app);
  add_tune(app);
}

}  // namespace heliocast::cli
