#pragma once

#include <functional>
#include <string>

#include <CLI/CLI.hpp>

#include "heliocast/forecast/training.h"
#include "heliocast/workflow/model_inputs.h"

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
void add_data_options(CLI::App& command, workflow::DataOptions& options);
/// `-c`, `--set` and its shorthands.
void add_config_options(CLI::App& command, workflow::ConfigOptions& options);
void add_device_option(CLI::App& command, forecast::Device& device);

/// inspect, features and fetch.
void add_data_commands(CLI::App& app);
/// train, forecast and explain.
void add_model_commands(CLI::App& app);
/// evaluate, verify, ablate and tune.
void add_study_commands(CLI::App& app);

}  // namespace heliocast::cli
