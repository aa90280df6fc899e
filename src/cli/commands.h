#pragma once

#include <functional>
#include <string>

#include <CLI/CLI.hpp>

#include "heliocast/commands/scoring.h"
#include "heliocast/model/networks/network.h"

namespace heliocast::cli {

/// A subcommand with `--threads`, `--quiet` and `--verbose`, whose help ends with `example`.
/// `run` is called once those have taken effect. It throws CLI::RuntimeError for an exit code of its own.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& description,
                      const std::string& example, std::function<void()> run);

/// An option that takes one value each time it is given.
void add_repeatable(CLI::App& command, const std::string& name, const std::string& form,
                    const std::string& help, std::function<void(const std::string&)> each);
/// An option like `--column ghi=HEADER`, which gives each quantity at most one value. `form` names the value.
void add_quantity_option(CLI::App& command, const std::string& name, const std::string& form,
                         std::map<std::string, std::string>& values, const std::string& help);

/// An option like `--tz`.
void add_zone_option(CLI::App& command, const std::string& name, std::optional<std::string>& zone,
                     const std::string& help);
/// DATA, `--sites`, and the options that say how to read them.
void add_data_options(CLI::App& command, io::DataOptions& options);
/// `--weather`, and the options that say how to read it.
void add_weather_options(CLI::App& command, io::DataOptions& options);
/// `--daily`, `--day` and `--local`.
void add_schedule_options(CLI::App& command, Schedule& schedule);
/// `--forecast`, which it returns, and the options that say how to read its files.
CLI::Option* add_forecast_options(CLI::App& command, io::ForecastOptions& options, const std::string& help);
/// `--format`, `--json` and `--fail-under`.
void add_score_options(CLI::App& command, commands::ScoreOptions& options);
/// `-c`, `--set` and its shorthands.
void add_config_options(CLI::App& command, model::ConfigOptions& options);
/// `--device`. `on_gpu` is called if it is `cuda`.
void add_gpu_option(CLI::App& command, const std::function<void()>& on_gpu);

/// inspect, features, forecast, explain, evaluate and verify.
void add_forecasting_commands(CLI::App& app);

/// Parses the command line and runs the command. It exits with the command's code.
[[noreturn]] void run_program(int argc, char** argv);

// There are two programs. `heliocast` links no LibTorch, LightGBM or curl, so it starts in milliseconds, and
// hands what needs them to `heliocast-train`. Each defines the two functions below in its own way.

struct TrainingCommand {
  const char* name;
  const char* description;
};

inline constexpr TrainingCommand kTrain{"train", "Trains a model and writes it to one file"};
inline constexpr TrainingCommand kAblate{
    "ablate", "Trains variants of a model with several seeds, and says which differ"};
inline constexpr TrainingCommand kTune{"tune",
                                       "Searches for a model's best settings, by Bayesian optimisation"};
inline constexpr TrainingCommand kBacktest{
    "backtest", "Retrains at intervals on what was known then, and scores the forecasts in between"};
inline constexpr TrainingCommand kFetch{"fetch",
                                        "Downloads a site's hourly history, or a weather model's runs"};

void add_training_commands(CLI::App& app);
model::NetworkLoader gpu_networks();

}  // namespace heliocast::cli
