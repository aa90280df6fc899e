#include <memory>

#include "cli/commands.h"
#include "heliocast/commands/explain.h"
#include "heliocast/commands/features.h"
#include "heliocast/commands/forecast.h"
#include "heliocast/commands/inspect.h"
#include "heliocast/commands/scoring.h"
#include "heliocast/core/text.h"

namespace heliocast::cli {
namespace {

constexpr int kSomeSitesFellBack = 3;

CLI::Option* add_issue_option(CLI::App& command, std::optional<Time>& issue, const std::string& help) {
  const auto parse = [&issue](const std::string& text) {
    issue = lower_case(text) == "now" ? now() : io::parse_time_option(text, "--issue");
  };
  return command.add_option_function<std::string>("--issue", parse, help)->type_name("TIME");
}

void fail_unless(bool passed) {
  if (!passed) {
    throw CLI::RuntimeError(1);
  }
}

void add_score_outputs(CLI::App& command, commands::ScoreOptions& options) {
  add_score_options(command, options);
  command.add_option("-o,--output", options.output, "A file for the scores (default: standard output)");
  command.add_option("--report", options.report, "Also write an HTML report with charts to this file");
}

void add_inspect(CLI::App& app) {
  const auto options = std::make_shared<commands::InspectOptions>();
  CLI::App& command =
      add_command(app, "inspect", "Says what was read from the files, and what is wrong with it",
                  "heliocast inspect logger.csv --lat 40.05 --lon -88.37 --tz America/Chicago",
                  [options] { commands::inspect(*options); });
  add_data_options(command, options->data);
  add_weather_options(command, options->data);
  command.add_flag("--json", options->json, "Print JSON");
}

void add_features(CLI::App& app) {
  const auto options = std::make_shared<commands::FeaturesOptions>();
  CLI::App& command = add_command(
      app, "features", "Writes the series on its time grid, with the physics features",
      "heliocast features 2023.csv -o table.csv", [options] { commands::write_features(*options); });
  add_data_options(command, options->data);
  add_config_options(command, options->config);
  command.add_option("-o,--output", options->output, "The CSV file to write (default: standard output)");
}

void add_forecast(CLI::App& app) {
  const auto options = std::make_shared<commands::ForecastOptions>();
  CLI::App& command = add_command(app, "forecast", "Forecasts from the latest window, or from every window",
                                  "heliocast forecast site.model latest.csv -o forecast.csv", [options] {
                                    if (!commands::write_forecasts(*options)) {
                                      throw CLI::RuntimeError(kSomeSitesFellBack);
                                    }
                                  });
  command
      .add_option("MODEL", options->model, "A file from `heliocast train`, or `global`, the built-in model")
      ->required();
  add_data_options(command, options->data);
  add_weather_options(command, options->data);
  add_schedule_options(command, options->data.schedule);
  add_gpu_option(command, [options] { options->networks = gpu_networks(); });
  CLI::Option* all =
      command.add_flag("--all", options->all, "Forecast from every window that has enough history");
  add_issue_option(command, options->issue,
                   "The issue time, or `now` (default: the end of the last usable interval)")
      ->excludes(all);
  command.add_option("-o,--output", options->output, "The file to write (default: standard output)");
  command
      .add_option("--format", options->format,
                  "How to write the forecasts (default: by the ending of -o; else a chart on a terminal, and "
                  "csv elsewhere)")
      ->transform(CLI::IsMember({"csv", "json", "svg", "chart"}, CLI::ignore_case));
  command.add_flag("--totals", options->totals, "Write a row for each whole local day, in kWh/m²");
  command.add_option("--status", options->status, "A JSON file for each site's source, data age and problem");
}

void add_explain(CLI::App& app) {
  const auto options = std::make_shared<commands::ExplainOptions>();
  CLI::App& command =
      add_command(app, "explain", "Shows a model's layers and, with data, what it depends on and attends to",
                  "heliocast explain site.model 2024.csv", [options] { commands::explain(*options); });
  command
      .add_option("MODEL", options->model, "A file from `heliocast train`, or `global`, the built-in model")
      ->required();
  add_data_options(command, options->data);
  add_weather_options(command, options->data);
  add_issue_option(command, options->issue,
                   "Show the attention map of the window that ends then, not the mean");
  command.add_flag("--json", options->json, "Write JSON");
}

void add_evaluate(CLI::App& app) {
  const auto options = std::make_shared<commands::EvaluateOptions>();
  CLI::App& command =
      add_command(app, "evaluate", "Scores a model on observations, beside reference forecasts",
                  "heliocast evaluate site.model 2024.csv --report 2024.html",
                  [options] { fail_unless(commands::evaluate(*options)); });
  command.add_option("MODEL", options->model, "A file from train or ablate, or `global`")->required();
  add_data_options(command, options->data);
  add_weather_options(command, options->data);
  add_schedule_options(command, options->data.schedule);
  add_score_outputs(command, options->scores);
  command
      .add_option("--beats", options->rival,
                  "Exit with 1 unless MODEL has a lower daytime RMSE than this model, on the same rows")
      ->type_name("OTHER");
  add_gpu_option(command, [options] { options->networks = gpu_networks(); });
}

void add_verify(CLI::App& app) {
  const auto options = std::make_shared<commands::VerifyOptions>();
  CLI::App& command =
      add_command(app, "verify", "Scores forecasts from anywhere, ours or a vendor's",
                  "heliocast verify 2023.csv 2024.csv --forecast archive/*.csv --fail-under skill=5%",
                  [options] { fail_unless(commands::verify_forecasts(*options)); });
  add_data_options(command, options->data);
  add_weather_options(command, options->data);
  add_schedule_options(command, options->data.schedule);
  command.get_option("--step")->description(
      "The length of the scored intervals (default: the forecasts' own)");
  add_forecast_options(command, options->forecasts,
                       "Files of forecasts; repeat it with names to compare several forecasters")
      ->required();
  add_score_outputs(command, options->scores);
}

}  // namespace

void add_forecasting_commands(CLI::App& app) {
  add_inspect(app);
  add_features(app);
  add_forecast(app);
  add_explain(app);
  add_evaluate(app);
  add_verify(app);
}

}  // namespace heliocast::cli
