#include <memory>

#include "cli/commands.h"
#include "heliocast/core/text.h"
#include "heliocast/workflow/explain.h"
#include "heliocast/workflow/features.h"
#include "heliocast/workflow/forecast.h"
#include "heliocast/workflow/train.h"

namespace heliocast::cli {
namespace {

constexpr int kSomeSitesFellBack = 3;
constexpr int kEndedBySignal = 128;  // Plus its number, as shells report it.

CLI::Option* add_issue_option(CLI::App& command, std::optional<Time>& issue, const std::string& help) {
  const auto parse = [&issue](const std::string& text) {
    issue = lower_case(text) == "now" ? now() : data::parse_time_option(text, "--issue");
  };
  return command.add_option_function<std::string>("--issue", parse, help)->type_name("TIME");
}

void add_features(CLI::App& app) {
  const auto options = std::make_shared<workflow::FeaturesOptions>();
  CLI::App& command = add_command(
      app, "features", "Write the series on its time grid, with the physics features",
      "heliocast features 2023.csv -o table.csv", [options] { workflow::write_features(*options); });
  add_data_options(command, options->data);
  add_config_options(command, options->config);
  command.add_option("-o,--output", options->output, "The CSV file to write (default: standard output)");
}

void add_train(CLI::App& app) {
  const auto options = std::make_shared<workflow::TrainCommandOptions>();
  CLI::App& command = add_command(app, "train", "Train a model and write it to one file",
                                  "heliocast train 2022.csv 2023.csv -o site.model", [options] {
                                    if (const int signal = workflow::train(*options); signal != 0) {
                                      throw CLI::RuntimeError(kEndedBySignal + signal);
                                    }
                                  });
  add_data_options(command, options->data);
  add_config_options(command, options->config);
  add_device_option(command, options->device);
  command.add_option("-o,--output", options->output, "The model file to write")->required();
  command.add_option("--init", options->init,
                     "A model to continue from, with its config, inputs and scalers");
}

void add_forecast(CLI::App& app) {
  const auto options = std::make_shared<workflow::ForecastOptions>();
  CLI::App& command = add_command(app, "forecast", "Forecast from the latest window, or from every window",
                                  "heliocast forecast site.model latest.csv -o forecast.csv", [options] {
                                    if (!workflow::write_forecasts(*options)) {
                                      throw CLI::RuntimeError(kSomeSitesFellBack);
                                    }
                                  });
  command.add_option("MODEL", options->model, "A file from `heliocast train`")->required();
  add_data_options(command, options->data);
  add_device_option(command, options->device);
  CLI::Option* all =
      command.add_flag("--all", options->all, "Forecast from every window that has enough history");
  add_issue_option(command, options->issue,
                   "The issue time, or `now` (default: the end of the last usable interval)")
      ->excludes(all);
  command.add_option("-o,--output", options->output, "The file to write (default: standard output)");
  command
      .add_option("--format", options->format,
                  "How to write the forecasts (default: by the ending of -o, or csv)")
      ->transform(CLI::IsMember({"csv", "json"}, CLI::ignore_case));
  command.add_option("--status", options->status, "A JSON file for each site's source, data age and problem");
}

void add_explain(CLI::App& app) {
  const auto options = std::make_shared<workflow::ExplainOptions>();
  CLI::App& command =
      add_command(app, "explain", "Show a model's layers and, with data, what it depends on and attends to",
                  "heliocast explain site.model 2024.csv", [options] { workflow::explain(*options); });
  command.add_option("MODEL", options->model, "A file from `heliocast train`")->required();
  add_data_options(command, options->data);
  add_issue_option(command, options->issue,
                   "Show the attention map of the window that ends then, not the mean");
  command.add_flag("--json", options->json, "Write JSON");
}

}  // namespace

void add_model_commands(CLI::App& app) {
  add_features(app);
  add_train(app);
  add_forecast(app);
  add_explain(app);
}

}  // namespace heliocast::cli
