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
/// An option like `--column`, which fills `stated.headers`.
void add_column_option(CLI::App& command, const std::string& name, data::ReadSettings& stated,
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
