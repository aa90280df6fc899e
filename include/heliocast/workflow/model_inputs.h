#pragma once

#include <string>
#include <vector>

#include "heliocast/model/model.h"
#include "heliocast/workflow/inputs.h"

namespace heliocast::workflow {

/// `-c` and what overrides it.
struct ConfigOptions {
  std::string name;                      ///< A file or a built-in config. Empty for the command's default.
  std::vector<std::string> assignments;  ///< KEY=VALUE, from `--set`, `--seed`, `--epochs` and `--leads`.
};

/// `config` with the assignments and `--step` applied.
Json apply_options(Json config, const ConfigOptions& options, const DataOptions& data);

/// The config of `start`, if any, under `-c` and the options.
model::Config resolve_config(const ConfigOptions& options, const DataOptions& data,
                             const model::Model* start = nullptr);

/// The sources of DATA, with what the model remembers of each. Refuses a `--step` other than the model's.
std::vector<data::Source> sources_for(const model::Model& model, const DataOptions& options);

}  // namespace heliocast::workflow
